// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "base/clocks.h"
#include "base/sysfs.h"
#include "lib/host/memory-map.h"
#include "lib/host/processor.h"

static char *command_line(void)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
	GString *line = g_string_new(NULL);
	g_autofree char *words = NULL;
	gsize size = 0;

	g_file_get_contents("/proc/self/cmdline", &words, &size, NULL);
	for (gsize at = 0; at < size; at += strlen(words + at) + 1) {
		const char *word = words + at;
		g_autofree char *quoted = g_shell_quote(word);

		g_string_append_printf(line, "%s%s", at ? " " : "",
				       *word && !word[strspn(word, plain)] ? word : quoted);
	}
	return g_string_free(line, FALSE);
}

/* The kernel makes the list as it is read, so stopping early saves most of a second. */
static __u64 kernel_text(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	g_autofree char *line = NULL;
	__u64 address = 0;
	size_t size = 0;

	if (!symbols)
		return 0;
	while (getline(&line, &size, symbols) > 0) {
		if (g_str_has_suffix(line, " _text\n")) {
			address = g_ascii_strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return address;
}

static void read_memory(struct addrtrace_machine *machine, const struct cpus *nodes)
{
	g_autoptr(GArray) map = memory_map_read(nodes);

	machine->memory = g_array_steal(map, &machine->nr_memory);
}

/* By each CPU's link, because a node's list leaves out the CPUs that are offline. */
static int node_of(int cpu)
{
	g_autofree char *pattern = g_strdup_printf(SYSFS_CPUS "/cpu%d/node[0-9]*", cpu);
	int node = -1;
	glob_t found;

	if (!glob(pattern, 0, NULL, &found))
		node = g_ascii_strtoll(strrchr(found.gl_pathv[0], '/') + strlen("/node"), NULL, 10);
	globfree(&found);
	return node;
}

static void read_cpu_nodes(struct addrtrace_machine *machine, const struct cpus *nodes)
{
	bool several = cpus_count(nodes) > 1;
	struct cpus present;
	__s32 *cpu_nodes;

	cpus_present(&present);
	for_each_cpu(cpu, &present)
		machine->nr_cpus = cpu + 1;
	cpu_nodes = g_new(__s32, machine->nr_cpus);
	for (size_t cpu = 0; cpu < machine->nr_cpus; cpu++)
		cpu_nodes[cpu] = several ? node_of(cpu) : MAX(cpus_next(nodes, 0), 0);
	machine->cpu_nodes = cpu_nodes;
}

struct addrtrace_machine *addrtrace_machine_new(const struct addrtrace_config *config)
{
	struct addrtrace_machine *machine = g_new(struct addrtrace_machine, 1);
	char brand[ADDRTRACE_BRAND_SIZE];
	struct utsname system;
	struct cpus nodes;

	uname(&system);
	addrtrace_processor_brand(brand);
	*machine = (struct addrtrace_machine){
		.host = g_strdup(system.nodename),
		.kernel = g_strdup(system.release),
		.cpu_model = g_strdup(brand),
		.recorder = "addrtrace " PACKAGE_VERSION,
		.command = command_line(),
		.kernel_text = config->flags & ADDRTRACE_FLAG_KERNEL ? kernel_text() : 0,
		.buffer_size = config->buffer_size,
	};
	clocks_read(&machine->clocks);
	cpus_read(&nodes, SYSFS_NODES "/online");
	read_cpu_nodes(machine, &nodes);
	if (config->flags & ADDRTRACE_FLAG_PHYS)
		read_memory(machine, &nodes);
	return machine;
}

void addrtrace_machine_free(struct addrtrace_machine *machine)
{
	if (!machine)
		return;
	g_free((void *)machine->host);
	g_free((void *)machine->kernel);
	g_free((void *)machine->cpu_model);
	g_free((void *)machine->command);
	g_free((void *)machine->cpu_nodes);
	g_free((void *)machine->memory);
	g_free(machine);
}
