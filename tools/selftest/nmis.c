// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "selftest/nmis.h"

#define NMI_ROW		"NMI:"
#define CPU_COLUMN	"CPU"
#define UNKNOWN_NMI	"NMI received for unknown reason"
#define LOG_RECORD_SIZE 8192

/* The first line names a column for each online CPU. */
bool nmis_count(__u32 counts[ADDRTRACE_MAX_CPUS])
{
	g_autofree char *table = file_text("/proc/interrupts");
	char *column = table, *row = strstr(table, " " NMI_ROW) ?: strstr(table, "\n" NMI_ROW);

	if (!row)
		return false;
	row += 1 + strlen(NMI_ROW);
	while (g_str_has_prefix(column, CPU_COLUMN)) {
		unsigned long cpu = strtoul(column + strlen(CPU_COLUMN), &column, 10);

		if (cpu >= ADDRTRACE_MAX_CPUS)
			return false;
		counts[cpu] = strtoul(row, &row, 10);
		column += strspn(column, " ");
	}
	return true;
}

int nmis_watch_log(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	return log;
}

/* Each read gives one record. EPIPE says that some were overwritten, and the next read goes on. */
void nmis_judge_log(struct score *scores, int log)
{
	char record[LOG_RECORD_SIZE], *report = NULL;
	ssize_t size;

	if (log < 0)
		return;
	do {
		size = read(log, record, sizeof(record) - 1);
		record[MAX(size, 0)] = '\0';
		report = strstr(record, UNKNOWN_NMI);
	} while (!report && (size > 0 || (size < 0 && errno == EPIPE)));
	close(log);
	judge(scores, CHECK_UNKNOWN_NMIS, !report, "the kernel logged '%.*s'",
	      report ? (int)strcspn(report, "\n") : 0, report ?: "");
}
