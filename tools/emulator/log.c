// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_VIOLATIONS 100
#define FILE_MODE      0644

static const char header[] = "#cpu\tpid\ttid\tring\tip\tnext_ip\top\tvaddr\tpaddr\tsize\tlevel\t"
			     "latency\ttlb\tpage\thitm\tremote\tlocked\tevent\tvalid\tfate\t"
			     "note\ttsc\tcr3\tcomm\n";
static const char *const level_names[LEVEL_COUNT] = { "l1", "l2", "l3", "dram", "cxl", "io" };
static const char *const tlb_names[] = { "l1", "l2", "walk" };
static const char *const op_names[] = { "none", "load", "store", "rmw" };
/* In the order of enum valid_field. */
static const char *const field_names[] = { "ip",   "next_ip", "vaddr",	 "paddr",
					   "size", "level",   "latency", "tlb",
					   "page", "hitm",    "locked",	 "tsc" };

static int directory = AT_FDCWD;
static FILE *_Atomic samples;
static pthread_mutex_t samples_lock = PTHREAD_MUTEX_INITIALIZER;

void log_set_directory(const char *path)
{
	directory = open(path, O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		err(EXIT_FAILURE, "%s", path);
}

static FILE *open_file(const char *name)
{
	int fd = openat(directory, name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, FILE_MODE);

	return fd < 0 ? NULL : fdopen(fd, "a");
}

static bool switch_to(FILE *next)
{
	FILE *previous;
	bool intact;

	pthread_mutex_lock(&samples_lock);
	previous = atomic_exchange(&samples, next);
	pthread_mutex_unlock(&samples_lock);
	if (!previous)
		return true;
	intact = !ferror(previous);
	return !fclose(previous) && intact;
}

bool log_start(const char *name)
{
	FILE *file;

	unlinkat(directory, name, 0);
	file = open_file(name);
	if (!file)
		return false;
	fputs(header, file);
	return switch_to(file);
}

bool log_stop(void)
{
	return switch_to(NULL);
}

bool log_flush(void)
{
	bool flushed;

	pthread_mutex_lock(&samples_lock);
	flushed = !samples || !fflush(samples);
	pthread_mutex_unlock(&samples_lock);
	return flushed;
}

void log_count(struct cpu *cpu, const struct sample *sample)
{
	cpu->stats[STAT_SAMPLES]++;
	cpu->stats[STAT_MEMORY_SAMPLES] += op_is_memory(&sample->op);
}

static void print_access(FILE *out, const struct op *op)
{
	const struct x86_hook_access *access = &op->access;

	fprintf(out, "0x%" PRIx64 "\t0x%" PRIx64 "\t%s\t", access->ip, access->ip + access->length,
		op_names[access->load + 2 * access->store]);
	if (!op_is_memory(op)) {
		fputs("-\t-\t-\t-\t-\t-\t-\t-\t-\t-\t", out);
		return;
	}
	fprintf(out, "0x%" PRIx64 "\t0x%" PRIx64 "\t%u\t%s\t%u\t%s\t%llu\t%d\t%d\t%d\t",
		access->vaddr, access->paddr, access->size, level_names[op->outcome.level],
		op->latency, tlb_names[op->outcome.tlb], BIT(access->page_shift), op->outcome.hitm,
		op->outcome.remote, access->locked);
}

static void print_valid(FILE *out, unsigned int valid)
{
	if (!valid)
		fputc('-', out);
	while (valid) {
		fputs(field_names[__builtin_ctz(valid)], out);
		valid &= valid - 1;
		if (valid)
			fputc(',', out);
	}
}

static void print_name(FILE *out, const struct task *task)
{
	if (!task->known || !task->name[0])
		fputc('-', out);
	else
		for (const char *c = task->name; *c; c++)
			fputc(isgraph((unsigned char)*c) ? *c : '_', out);
}

static void print_sample(FILE *out, struct cpu *cpu, const struct sample *sample, const char *fate)
{
	const struct op *op = &sample->op;

	if (op->task.known)
		fprintf(out, "%u\t%u\t%u\t%u\t", cpu->index, op->task.pid, op->task.tid, op->ring);
	else
		fprintf(out, "%u\t-\t-\t%u\t", cpu->index, op->ring);
	print_access(out, op);
	fprintf(out, "%s\t", sample->event);
	print_valid(out, sample->valid);
	fprintf(out, "\t%s\t%s\t%" PRIu64 "\t0x%" PRIx64 "\t", fate, sample->note ?: "-",
		sample->tsc, op->cr3);
	print_name(out, &op->task);
	fputc('\n', out);
}

void log_sample(struct cpu *cpu, const struct sample *sample, const char *fate)
{
	if (!samples)
		return;
	pthread_mutex_lock(&samples_lock);
	if (samples)
		print_sample(samples, cpu, sample, fate);
	pthread_mutex_unlock(&samples_lock);
}

void log_violation(struct cpu *cpu, const char *format, ...)
{
	static atomic_uint count;
	va_list arguments;
	FILE *file;

	if (count++ >= MAX_VIOLATIONS)
		return;
	file = open_file("violations");
	if (!file)
		err(EXIT_FAILURE, "cannot record a violation");
	fprintf(file, "cpu %u: ", cpu->index);
	va_start(arguments, format);
	vfprintf(file, format, arguments);
	va_end(arguments);
	fputc('\n', file);
	if (fclose(file))
		err(EXIT_FAILURE, "cannot record a violation");
}
