// SPDX-License-Identifier: GPL-2.0
#include <linux/limits.h>

#include "sampling/throttle.h"

/* Starts with a full burst. */
void at_throttle_init(struct throttle *throttle, u32 percent, u32 cycles_per_ms, u8 max_level)
{
	s64 step = (s64)THROTTLE_STEP_MS * cycles_per_ms * percent;

	*throttle = (struct throttle){
		.credit = THROTTLE_BURST_STEPS * step,
		.step = step,
		.percent = percent,
		.max_level = max_level,
	};
}

static void raise_level(struct throttle *throttle)
{
	if (!at_throttle_is_exhausted(throttle))
		throttle->level++;
	throttle->mark = throttle->credit - throttle->step;
}

/* The credit at which a growing debt reaches @level. */
static s64 credit_at(const struct throttle *throttle, int level)
{
	return (1 - level) * throttle->step;
}

/*
 * One charge raises the level by one at most, however large it is, and only a further step of debt
 * raises it again. A level is left only once the debt is less than that of the level below.
 */
void at_throttle_charge(struct throttle *throttle, u64 now, u64 cycles)
{
	s64 earned = min_t(u64, now - throttle->last_charged, S64_MAX / 200) * throttle->percent;
	s64 spent = cycles * 100;

	throttle->last_charged = now;
	throttle->credit = min(throttle->credit + earned - spent,
			       THROTTLE_BURST_STEPS * throttle->step);
	if (throttle->credit < throttle->mark) {
		raise_level(throttle);
		return;
	}
	while (throttle->level > throttle->min_level &&
	       throttle->credit >= credit_at(throttle, throttle->level - 1))
		throttle->level--;
	throttle->mark = clamp(throttle->credit - throttle->step, min(throttle->mark, 0LL), 0LL);
}

/* For a load that is too high although its charges do not show it. The level stays up for good. */
void at_throttle_raise_floor(struct throttle *throttle)
{
	raise_level(throttle);
	throttle->min_level = min(throttle->min_level + 1, (int)throttle->level);
}
