// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"

#define HEADER                                                                                   \
	"#cpu\tpid\ttid\tring\tip\tnext_ip\top\tvaddr\tpaddr\tsize\tlevel\tlatency\ttlb\tpage\t" \
	"hitm\tremote\tlocked\tevent\tvalid\tfate\tnote\ttsc\tcr3\tcomm\n"

#define USER_RING 3

static const char *const ops[] = { "none", "load", "store", "rmw", NULL };
static const char *const levels[] = { "l1", "l2", "l3", "dram", "cxl", "io", "-", NULL };
static const char *const fates[] = { "read", "written", "erased", "dropped", NULL };
static const char *const notes[] = { "-", "leak", "ambiguous", "late-val", "nmi-lost", NULL };
static const char *const fields[] = { "ip",	"next_ip", "vaddr", "paddr", "size",
				      "level",	"latency", "tlb",   "page",  "hitm",
				      "locked", "tsc",	   NULL };

static char *take(char **line)
{
	char *column = *line, *end = column;

	if (!*column)
		errx(EXIT_FAILURE, "a line of the log is cut short");
	while (*end > '\n')
		end++;
	*line = *end ? end + 1 : end;
	*end = '\0';
	return column;
}

/* A dash counts as zero. strtoull() would take most of the checker's time in the emulator. */
static __u64 take_number(char **line)
{
	const char *digit = take(line);
	__u64 number = 0;

	if (*digit == '0' && digit[1] == 'x')
		for (digit += 2; *digit; digit++)
			number = number * 16 + (*digit <= '9' ? *digit - '0' : *digit - 'a' + 10);
	else
		for (; *digit >= '0'; digit++)
			number = number * 10 + (*digit - '0');
	return number;
}

static unsigned int index_of(const char *word, const char *const *words)
{
	for (unsigned int i = 0; words[i]; i++)
		if (*word == *words[i] && !strcmp(word, words[i]))
			return i;
	errx(EXIT_FAILURE, "the log has a word that is new to this program: '%s'", word);
}

static unsigned int take_told(char **line)
{
	static GHashTable *known;
	char *list = take(line);
	unsigned int told;

	known = known ?: g_hash_table_new(g_str_hash, g_str_equal);
	told = GPOINTER_TO_UINT(g_hash_table_lookup(known, list));
	if (!told && *list != '-') {
		char *key = g_strdup(list);

		while (list)
			told |= 1 << index_of(strsep(&list, ","), fields);
		g_hash_table_insert(known, key, GUINT_TO_POINTER(told));
	}
	return told;
}

static void take_events(char **line, struct truth *truth)
{
	static const char *const load_latency[] = { "01cd", "05d0", "100b", NULL };

	for (char *list = take(line); list;) {
		bool is_tracked = g_strv_contains(load_latency, strsep(&list, ","));

		truth->tracked |= is_tracked;
		truth->counted |= !is_tracked;
	}
}

static struct truth parse(char *line, const char *const *names)
{
	struct truth truth = {};

	truth.pid = take_number(&line);
	truth.tid = take_number(&line);
	truth.user = take_number(&line) == USER_RING;
	truth.ip = take_number(&line);
	truth.next_ip = take_number(&line);
	truth.op = index_of(take(&line), ops);
	truth.vaddr = take_number(&line);
	truth.paddr = take_number(&line);
	truth.size = take_number(&line);
	truth.level = index_of(take(&line), levels);
	truth.latency = take_number(&line);
	truth.tlb_miss = !strcmp(take(&line), "walk");
	truth.page_shift = g_bit_storage(take_number(&line)) - 1;
	truth.hitm = take_number(&line);
	truth.remote = take_number(&line);
	truth.locked = take_number(&line);
	take_events(&line, &truth);
	truth.told = take_told(&line);
	truth.fate = index_of(take(&line), fates);
	truth.note = index_of(take(&line), notes);
	truth.tsc = take_number(&line);
	take(&line); /* cr3 */
	truth.stranger = truth.user && names && !g_strv_contains(names, take(&line));
	return truth;
}

GPtrArray *log_read(const char *path, const char *const *names)
{
	static char buffer[1 << 18];
	GPtrArray *cpus = g_ptr_array_new();
	FILE *file = fopen(path, "r");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	if (getline(&line, &size, file) < 0 || strcmp(line, HEADER))
		errx(EXIT_FAILURE, "%s: not the columns of the emulator's log", path);

	for (__u32 number = 2; getline(&line, &size, file) > 0; number++) {
		char *rest = line;
		unsigned int cpu = take_number(&rest);
		struct truth truth = parse(rest, names);

		truth.line = number;
		while (cpus->len <= cpu)
			g_ptr_array_add(cpus, g_array_new(FALSE, FALSE, sizeof(truth)));
		g_array_append_val(cpus->pdata[cpu], truth);
	}
	if (ferror(file))
		err(EXIT_FAILURE, "%s", path);
	fclose(file);
	free(line);
	return cpus;
}
