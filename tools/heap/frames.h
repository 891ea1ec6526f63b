/* SPDX-License-Identifier: GPL-2.0 */
/* What it takes to unwind one frame, by the call frame information that exceptions use. */
#ifndef ADDRTRACE_FRAMES_H
#define ADDRTRACE_FRAMES_H

#include "heap/preload.h"

/* Distances are in words. A frame's top is the word above its return address. */
struct frame_rule {
	__u32 top : 20; /* how far that is above rsp or rbp; 0 if the frame cannot be unwound */
	__u32 from_rbp : 1;
	__u32 saved_rbp : 8; /* how far below the top it keeps its caller's rbp, or 0 */
};

/* For the frame that is about to be returned to at @address. */
struct frame_rule frame_rule_at(uintptr_t address);
/* Whether the tables know the code that would be returned to at @address. */
bool frame_is_described(uintptr_t address);
/*
 * Hand-written code can have a wrong rule, so no word of a new stack is read without asking.
 * @known is a word that has just been read.
 */
bool frame_is_readable(const uintptr_t *word, const uintptr_t *known);
/* Call it when a library has been unloaded. */
void frames_forget(void);

#endif
