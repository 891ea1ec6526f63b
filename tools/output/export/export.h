/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ADDRTRACE_EXPORT_H
#define ADDRTRACE_EXPORT_H

#include "analysis/input.h"
#include "output/sink.h"

struct reference;

struct exporter {
	struct input input;
	struct sink *sink;
	bool physical;
	struct names_cache *remaps; /* for perf, if the trace has any */
	/* For a simulator: appends one access to a line. */
	char *(*put_reference)(char *at, const struct reference *reference);
};

/* Each makes one pass over the input. */
void export_csv(struct exporter *export);
void export_jsonl(struct exporter *export);
void export_raw(struct exporter *export);
void export_perf(struct exporter *export);
void export_accesses(struct exporter *export);

char *put_dinero(char *at, const struct reference *reference);
char *put_ramulator(char *at, const struct reference *reference);
char *put_ramulator2(char *at, const struct reference *reference);
char *put_dramsim3(char *at, const struct reference *reference);
char *put_lackey(char *at, const struct reference *reference);

#endif
