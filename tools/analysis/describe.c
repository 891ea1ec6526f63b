// SPDX-License-Identifier: GPL-2.0
#include "analysis/describe.h"

#define MAX_VARIABLES_NAMED 3

void describe_process(json_t *row, const struct process *process)
{
	json_set_count(row, "pid", process->pid);
	json_set_text(row, "process", process->name);
}

void describe_thread(json_t *row, const struct thread *thread)
{
	json_set_count(row, "tid", thread->tid);
	json_set_text(row, "thread", thread->name);
}

void describe_function(json_t *row, struct code code)
{
	g_autofree char *name = code_name(code);

	json_set_text(row, "function", name ?: "[unknown]");
	json_set_text(row, "binary", code.binary->name);
}

void describe_source(json_t *row, struct code code)
{
	struct source_line line = code_line(code);
	g_autofree char *source = NULL;

	if (line.path)
		source = g_strdup_printf("%s:%u", line.path, line.number);
	json_set_text(row, "source", source);
}

static char *name_variables(struct image *image, struct span bytes)
{
	const GArray *variables = image_symbols(image, SYMBOL_VARIABLE);
	size_t first = span_search(variables, sizeof(struct symbol), bytes.from);
	GString *names = g_string_new(NULL);

	for (size_t i = first; i < variables->len; i++) {
		const struct symbol *variable = &g_array_index(variables, struct symbol, i);
		g_autofree char *name = NULL;

		if (variable->span.from >= bytes.to)
			break;
		if (i - first == MAX_VARIABLES_NAMED) {
			g_string_append(names, ", ...");
			break;
		}
		name = symbol_name(variable);
		g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
		if (variable->span.from < bytes.from)
			g_string_append_printf(names, "+%llu", bytes.from - variable->span.from);
	}
	return g_string_free(names, !names->len);
}

void describe_memory(json_t *row, struct mapping *mapping, struct span bytes)
{
	struct binary *program = program_at(mapping, bytes.from);
	g_autofree char *names = NULL;

	if (program)
		names = name_variables(program->image, (struct span){ bytes.from - mapping->bias,
								      bytes.to - mapping->bias });
	json_set_text(row, "variable", names);
	json_set_text(row, "mapping", binary_at(mapping, bytes.from)->name);
}
