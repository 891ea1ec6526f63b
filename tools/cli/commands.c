// SPDX-License-Identifier: GPL-2.0
/* The dispatch table. */
#include "cli/commands.h"
#include "cli/rights.h"

static const struct command *const commands[] = {
	&probe_command,	  &list_command,   &selftest_command, &record_command,
	&start_command,	  &pause_command,  &resume_command,   &stop_command,
	&status_command,  &info_command,   &dump_command,     &report_command,
	&heatmap_command, &export_command, &archive_command,  &help_command,
};

const struct command *command_at(unsigned int index)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (commands[i]->run && !index--)
			return commands[i];
	}
	return NULL;
}

static const char *command_name(unsigned int index)
{
	return index < G_N_ELEMENTS(commands) ? commands[index]->name : NULL;
}

const struct command *command_named(const char *name)
{
	unsigned int index;
	const char *problem = parse_choice(name, command_name, &index);

	if (problem)
		die_usage("unknown command '%s': %s", name, problem);
	if (!commands[index]->run)
		die("this addrtrace was built only to record: for '%s', copy the trace to a "
		    "machine with the whole tool, or install that here with 'make install-tools'",
		    commands[index]->name);
	return commands[index];
}

int command_run(int argc, char **argv)
{
	int first;

	current_command = command_named(argv[0]);
	rights_init(current_command->privileged);
	/* An option's parser may open what the option names. */
	rights_lower();
	first = options_parse(current_command, argc, argv);
	rights_restore();
	return current_command->run(argc - first, argv + first);
}
