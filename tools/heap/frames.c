// SPDX-License-Identifier: GPL-2.0
#include "heap/frames.h"

#include <sys/syscall.h>
#include <unistd.h>

/* DWARF's numbers. */
#define RBP	     6
#define RSP	     7
#define RIP	     16
#define NR_REGISTERS 18

#define RULE_BITS     14
#define ADDRESS_BITS  47
#define MAX_TOP	      ((1 << 20) - 1)
#define MAX_SAVED_RBP 255
#define WORD	      ((long)sizeof(uintptr_t))

/*
 * libgcc interprets the call frame information. Unlike _Unwind_Backtrace(), this call of its reads
 * no stack, and says where each word lies. It is kept for old binaries, so its layout cannot
 * change.
 */
enum saved_how {
	NOT_SAVED,
	SAVED_AT_OFFSET,
};

struct frame_state {
	void *cfa;
	void *eh_ptr;
	long cfa_offset;
	long args_size;
	long offsets[NR_REGISTERS];
	unsigned short cfa_register;
	unsigned short return_column;
	char how[NR_REGISTERS];
};

struct dwarf_bases {
	void *text;
	void *data;
	void *function;
};

struct frame_state *__frame_state_for(void *pc, struct frame_state *state);
const void *_Unwind_Find_FDE(void *pc, struct dwarf_bases *bases);

/* One word, so that threads need no lock. The address's low bits are its index. */
static union cached_rule {
	__u64 word;
	struct {
		__u64 high_bits : ADDRESS_BITS - RULE_BITS;
		__u64 top : 20;
		__u64 from_rbp : 1;
		__u64 saved_rbp : 8;
	};
} rules[1 << RULE_BITS];

static bool is_words(long bytes, long most)
{
	return bytes > 0 && bytes % WORD == 0 && bytes / WORD <= most;
}

bool frame_is_described(uintptr_t address)
{
	struct dwarf_bases bases;

	return _Unwind_Find_FDE((void *)(address - 1), &bases);
}

/* A coroutine is often given a function to return to, which no call has left there. */
static bool begins_function(uintptr_t address)
{
	struct dwarf_bases bases;

	return _Unwind_Find_FDE((void *)address, &bases) && (uintptr_t)bases.function == address;
}

/* Without an entry for @address, libgcc would read the instructions there, which may not exist. */
static struct frame_rule read_rule(uintptr_t address)
{
	struct frame_state state = {};
	struct frame_rule rule = {};

	if (!frame_is_described(address) || begins_function(address) ||
	    !__frame_state_for((void *)(address - 1), &state) ||
	    (state.cfa_register != RSP && state.cfa_register != RBP) ||
	    !is_words(state.cfa_offset, MAX_TOP) || state.how[RIP] != SAVED_AT_OFFSET ||
	    state.offsets[RIP] != -WORD)
		return rule;
	if (state.how[RBP] == SAVED_AT_OFFSET && is_words(-state.offsets[RBP], MAX_SAVED_RBP))
		rule.saved_rbp = -state.offsets[RBP] / WORD;
	else if (state.how[RBP] != NOT_SAVED)
		return rule;
	rule.top = state.cfa_offset / WORD;
	rule.from_rbp = state.cfa_register == RBP;
	return rule;
}

struct frame_rule frame_rule_at(uintptr_t address)
{
	__u64 *slot = &rules[address % ARRAY_SIZE(rules)].word;
	union cached_rule cached = { load_acquire(slot) };
	struct frame_rule rule;

	if (cached.high_bits == address >> RULE_BITS)
		return (struct frame_rule){ cached.top, cached.from_rbp, cached.saved_rbp };
	rule = read_rule(address);
	cached = (union cached_rule){ .high_bits = address >> RULE_BITS,
				      .top = rule.top,
				      .from_rbp = rule.from_rbp,
				      .saved_rbp = rule.saved_rbp };
	if (!(address >> ADDRESS_BITS))
		store_release(slot, cached.word);
	return rule;
}

/*
 * The kernel reads the new signal mask before it finds that there is no such way to set one. Its
 * answer is not kept, since a page of one coroutine's stack may become the guard of the next.
 */
bool frame_is_readable(const uintptr_t *word, const uintptr_t *known)
{
	KEEP_ERRNO;
	if ((uintptr_t)word < PAGE_BYTES || (uintptr_t)word % WORD)
		return false;
	return (uintptr_t)word / PAGE_BYTES == (uintptr_t)known / PAGE_BYTES ||
	       (syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof(*word)) == -1 &&
		errno == EINVAL);
}

void frames_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (load_acquire(&rules[i].word))
			store_release(&rules[i].word, 0);
	}
}
