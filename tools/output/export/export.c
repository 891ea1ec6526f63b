// SPDX-License-Identifier: GPL-2.0
#include "output/export/export.h"

static const struct export_format formats[] = {
	{ "csv", export_csv, .names_threads = true },
	{ "jsonl", export_jsonl, .names_threads = true },
	{ "raw", export_raw, .binary = true, .holds_gaps = true },
	{ "perf", export_perf, .binary = true, .names_remaps = true },
	{ "dinero", export_accesses, put_dinero },
	{ "ramulator", export_accesses, put_ramulator },
	{ "ramulator2", export_accesses, put_ramulator2 },
	{ "dramsim3", export_accesses, put_dramsim3 },
	{ "lackey", export_accesses, put_lackey },
};

const struct export_format *export_format_at(unsigned int index)
{
	return index < G_N_ELEMENTS(formats) ? &formats[index] : NULL;
}

static bool has_remaps(struct addrtrace_trace *trace)
{
	const struct addrtrace_sideband *entry;

	while ((entry = addrtrace_trace_next_sideband(trace, G_MAXUINT64))) {
		if (entry->type == ADDRTRACE_SIDEBAND_REMAPPED)
			return true;
	}
	return false;
}

int export_prepare(struct exporter *export, struct addrtrace_error *error)
{
	const struct input *input = export->input;
	bool mappings = export->format->names_remaps && has_remaps(input->trace);
	int err;

	if (export->driver) {
		err = driver_learn(export->driver, error);
		if (!err)
			export->cache = names_cache_new(export->driver->names);
		return err;
	}
	if (!mappings && !export->format->names_threads)
		return 0;
	export->names = names_new(input->summary, NULL, mappings ? NAMES_MAPPINGS : NAMES_THREADS);
	err = names_read(export->names, input->trace, error);
	if (!err)
		export->cache = names_cache_new(export->names);
	return err;
}

void export_clear(struct exporter *export)
{
	g_clear_pointer(&export->cache, names_cache_free);
	g_clear_pointer(&export->names, names_free);
}

#define add_caveat(caveats, ...) g_ptr_array_add(caveats, g_strdup_printf(__VA_ARGS__))

static void add_simulator_caveats(GPtrArray *caveats, const struct exporter *export)
{
	if (export->nr_written)
		add_caveat(
			caveats,
			"these are %llu samples, not every access: a simulator will see less reuse than the program had",
			export->nr_written);
	if (export->nr_without_paddr)
		add_caveat(caveats, "%llu samples have no physical address, and are left out",
			   export->nr_without_paddr);
	if (export->nr_without_op)
		add_caveat(
			caveats,
			"%llu samples do not say whether they load or store, and are written as loads",
			export->nr_without_op);
}

/* The format has no place for these, and the export must not look complete. */
static void add_coverage_caveats(GPtrArray *caveats, const struct exporter *export)
{
	struct coverage coverage = input_coverage(export->input);
	g_autoptr(GPtrArray) gaps = coverage_gaps(&coverage);
	g_autofree char *list = NULL;
	struct cpus unlike;

	for (guint i = 0; i < gaps->len; i++)
		add_caveat(caveats, "gap in the recording: %s", (const char *)gaps->pdata[i]);
	input_estimate(export->input, &unlike);
	list = cpus_format(&unlike);
	if (*list)
		add_caveat(
			caveats,
			"the weights of CPU %s count other things than the rest: do not add them, or choose one kind with --cpu",
			list);
	if (export->format->put_reference && (coverage.thinned_ns || coverage.thinned_samples))
		add_caveat(
			caveats,
			"sampling was thinned at times, and %s has no weights to allow for it: those times have too few lines",
			export->format->name);
}

GPtrArray *export_caveats(const struct exporter *export)
{
	GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);

	add_simulator_caveats(caveats, export);
	if (!export->format->holds_gaps)
		add_coverage_caveats(caveats, export);
	return caveats;
}
