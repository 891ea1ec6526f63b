// SPDX-License-Identifier: GPL-2.0
/* The commands of emuctl. */
#include "control.h"

#include "channel.h"
#include "log.h"
#include "nmi.h"
#include "paging.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define RBX	    3
#define DEFAULT_LOG "samples.log"

struct request {
	struct cpu *cpu;
	struct x86_hook_registers registers;
	char *words; /* those not yet taken */
	FILE *reply;
};

static const char *next_word(struct request *request)
{
	return strtok_r(request->words, " ", &request->words) ?: "";
}

static bool refuse(struct request *request, const char *word, const char *why)
{
	fprintf(request->reply, "'%s': %s\n", word, why);
	return false;
}

static bool take_number(struct request *request, uint64_t limit, uint64_t *number)
{
	const char *word = next_word(request);
	char *end;

	*number = strtoull(word, &end, 0);
	if (end == word || *end)
		return refuse(request, word, "not a number");
	return *number <= limit || refuse(request, word, "out of range");
}

static bool do_log(struct request *request)
{
	const char *action = next_word(request), *name = next_word(request);
	bool done;

	if (strchr(name, '/'))
		return refuse(request, name, "give a name only; the log goes in $EMULATOR_DIR");
	if (!strcmp(action, "start"))
		done = log_start(*name ? name : DEFAULT_LOG);
	else if (!strcmp(action, "flush"))
		done = log_flush();
	else if (!strcmp(action, "stop"))
		done = log_stop();
	else
		return refuse(request, action, "say start, flush or stop");
	return done || refuse(request, action, strerror(errno));
}

static bool do_reset(struct request *request)
{
	stats_reset();
	return true;
}

static bool do_counters(struct request *request)
{
	stats_print(request->reply);
	return true;
}

static bool do_counter(struct request *request)
{
	const char *name = next_word(request);
	uint64_t cpu = -1;

	if (*request->words && !take_number(request, cpu_count - 1, &cpu))
		return false;
	return stats_print_one(request->reply, name, (int)cpu) ||
	       refuse(request, name, "no such counter; \"emuctl counters\" lists them");
}

static bool do_registers(struct request *request)
{
	for (unsigned int i = 0; i < cpu_count; i++)
		unit->print_registers(&cpus[i], request->reply);
	return true;
}

static bool do_busy(struct request *request)
{
	for (unsigned int i = 0; i < cpu_count; i++) {
		const char *cause = unit->busy(&cpus[i]);

		if (cause)
			fprintf(request->reply, "cpu %u is busy: %s\n", i, cause);
	}
	return true;
}

static bool do_mode(struct request *request)
{
	const char *unknown;

	if (!*request->words) {
		modes_print(request->reply, modes);
		return true;
	}
	unknown = modes_set(request->words);
	if (unknown) {
		fprintf(request->reply, "'%s': no such mode; choose from none hostile ", unknown);
		modes_print(request->reply, ~0ULL);
		return false;
	}
	cpu_wake_all();
	return true;
}

static bool do_seed(struct request *request)
{
	uint64_t seed;

	if (!take_number(request, UINT64_MAX, &seed))
		return false;
	cpu_seed_all(seed);
	return true;
}

static bool do_nmi(struct request *request)
{
	uint64_t cpu;

	if (!take_number(request, cpu_count - 1, &cpu))
		return false;
	nmi_request_foreign(&cpus[cpu]);
	return true;
}

static bool do_task(struct request *request)
{
	struct task task = task_current(&request->registers);

	if (task.known)
		fprintf(request->reply, "%u %u %s\n", task.pid, task.tid, task.name);
	return true;
}

static bool do_probe(struct request *request)
{
	struct task caller = {};
	uint64_t pid, tid;

	if (!take_number(request, UINT32_MAX, &pid) || !take_number(request, UINT32_MAX, &tid))
		return false;
	caller.pid = pid;
	caller.tid = tid;
	snprintf(caller.name, sizeof(caller.name), "%s", next_word(request));
	task_probe(request->cpu, &caller);
	return true;
}

static const struct {
	const char *name;
	bool (*run)(struct request *request);
} commands[] = {
	{ "log", do_log },	   { "reset", do_reset },	  { "counters", do_counters },
	{ "counter", do_counter }, { "registers", do_registers }, { "busy", do_busy },
	{ "mode", do_mode },	   { "seed", do_seed },		  { "nmi", do_nmi },
	{ "task", do_task },	   { "probe", do_probe },
};

static bool run(struct request *request)
{
	const char *name = next_word(request);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return commands[i].run(request);
	return refuse(request, name, "no such command; try \"emuctl --help\"");
}

uint32_t control_serve(struct cpu *cpu)
{
	char command[CHANNEL_COMMAND_SIZE] = "", reply[CHANNEL_SIZE] = "";
	struct request request = { .cpu = cpu, .words = command };
	uint64_t buffer;
	bool done;

	qemu_x86_registers(cpu->hook, &request.registers);
	buffer = request.registers.general[RBX];
	if (!paging_read(&request.registers, buffer, command, sizeof(command) - 1))
		return 0;
	request.reply = fmemopen(reply, sizeof(reply) - 1, "w");
	if (!request.reply)
		return 0;
	done = run(&request);
	if (fclose(request.reply) ||
	    !paging_write(&request.registers, buffer, reply, strlen(reply) + 1))
		return 0;
	return done ? CHANNEL_DONE : CHANNEL_REFUSED;
}
