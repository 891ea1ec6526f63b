#include "../cpu.h"
static bool no(const char *n)
{
	return false;
}
const struct unit intel_unit = { .select = no };
