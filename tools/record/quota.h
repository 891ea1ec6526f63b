/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets through a session's first so many samples and no more. First means by time, over all CPUs:
 * going by the order of arrival would favour whichever ring happened to be read first. Later
 * samples are booked as filtered, and all other records pass.
 */
#ifndef ADDRTRACE_QUOTA_H
#define ADDRTRACE_QUOTA_H

#include <stdbool.h>

#include <addrtrace/session.h>

struct quota;

struct quota *quota_new(__u64 samples);
void quota_free(struct quota *quota);
/* A consumer whose context is the quota. It copies the records. */
addrtrace_consumer quota_hold;
/* Call it after reading every ring. Hands on what may pass, and returns as @consume does. */
int quota_release(struct quota *quota, addrtrace_consumer *consume, void *context);
bool quota_is_spent(const struct quota *quota);

#endif
