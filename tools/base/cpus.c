// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <sched.h>

#include "base/cpus.h"
#include "base/sysfs.h"

int cpus_next(const struct cpus *cpus, int from)
{
	for (int cpu = from; cpu < ADDRTRACE_MAX_CPUS; cpu = (cpu | 63) + 1) {
		__u64 rest = cpus->bits[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

unsigned int cpus_count(const struct cpus *cpus)
{
	unsigned int count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(cpus->bits); i++)
		count += __builtin_popcountll(cpus->bits[i]);
	return count;
}

static int parse_cpu(char *text, guint64 *cpu)
{
	if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXUINT64, cpu, NULL))
		return -EINVAL;
	return *cpu < ADDRTRACE_MAX_CPUS ? 0 : -ERANGE;
}

static int parse_span(struct cpus *cpus, const char *span)
{
	g_auto(GStrv) ends = g_strsplit(span, "-", 2);
	guint64 first, last;
	int err;

	if (!ends[0])
		return -EINVAL;
	err = parse_cpu(ends[0], &first);
	if (!err)
		err = parse_cpu(ends[1] ? ends[1] : ends[0], &last);
	if (err)
		return err;
	if (first > last)
		return -EINVAL;
	while (first <= last)
		cpus_add(cpus, first++);
	return 0;
}

int cpus_parse(struct cpus *cpus, const char *list)
{
	g_auto(GStrv) spans = g_strsplit(list, ",", 0);
	int err = spans[0] ? 0 : -EINVAL;

	for (char **span = spans; *span && !err; span++)
		err = parse_span(cpus, *span);
	return err;
}

void cpus_read(struct cpus *cpus, const char *path)
{
	g_autofree char *list = file_text("%s", path);

	*cpus = (struct cpus){};
	cpus_parse(cpus, list);
}

void cpus_online(struct cpus *cpus)
{
	cpus_read(cpus, SYSFS_CPUS "/online");
}

void cpus_present(struct cpus *cpus)
{
	cpus_read(cpus, SYSFS_CPUS "/present");
}

void cpus_allowed(struct cpus *cpus)
{
	*cpus = (struct cpus){};
	sched_getaffinity(0, sizeof(cpus->bits), (cpu_set_t *)cpus->bits);
}

char *cpus_format(const struct cpus *cpus)
{
	GString *list = g_string_new(NULL);

	for_each_cpu(cpu, cpus) {
		if (!cpus_has(cpus, cpu - 1))
			g_string_append_printf(list, "%s%d", list->len ? "," : "", cpu);
		else if (!cpus_has(cpus, cpu + 1))
			g_string_append_printf(list, "-%d", cpu);
	}
	return g_string_free(list, FALSE);
}

int cpus_run_on(const struct cpus *cpus)
{
	return sched_setaffinity(0, sizeof(cpus->bits), (const cpu_set_t *)cpus->bits) ? -errno : 0;
}

int cpus_run_on_one(unsigned int cpu)
{
	struct cpus one = {};

	cpus_add(&one, cpu);
	return cpus_run_on(&one);
}
