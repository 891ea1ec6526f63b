// SPDX-License-Identifier: GPL-2.0
/* A line for each sample, as CSV or as JSON: the same columns in two syntaxes. */
#include "output/export/comms.h"
#include "output/export/export.h"
#include "base/text.h"

#define MAX_PAGE_SHIFT 63

/* With the syntax and the keys constant, a line compiles to straight code. */
#define SPECIALISED __attribute__((always_inline))

enum syntax {
	CSV_HEADER,
	CSV,
	JSON
};

struct lexicon {
	struct word ops[G_MAXUINT8 + 1];
	struct word levels[G_MAXUINT8 + 1];
	const struct input *input;
	struct comms *comms;
};

struct line {
	enum syntax syntax;
	char *at;
	bool begun;
};

/* Returns whether the value is to follow. JSON leaves out an absent one, key and all. */
static inline SPECIALISED bool begin_cell(struct line *line, const char *key, bool present)
{
	if (line->syntax == JSON && !present)
		return false;
	if (line->begun)
		*line->at++ = ',';
	line->begun = true;
	if (line->syntax == CSV_HEADER)
		line->at = put_text(line->at, key);
	else if (line->syntax == JSON)
		line->at = put_text(put_text(put_text(line->at, "\""), key), "\":");
	return present && line->syntax != CSV_HEADER;
}

static inline SPECIALISED char *put_quote(const struct line *line, char *at)
{
	return line->syntax == JSON ? put_text(at, "\"") : at;
}

static inline SPECIALISED void number_cell(struct line *line, const char *key, bool present,
					   __u64 value)
{
	if (begin_cell(line, key, present))
		line->at = put_decimal(line->at, value);
}

static inline SPECIALISED void address_cell(struct line *line, const char *key, bool present,
					    __u64 address)
{
	if (begin_cell(line, key, present))
		line->at = put_quote(line, put_address(put_quote(line, line->at), address));
}

static inline SPECIALISED void word_cell(struct line *line, const char *key,
					 const struct word *word)
{
	if (begin_cell(line, key, word->length))
		line->at = put_quote(line, put_word(put_quote(line, line->at), word));
}

static inline SPECIALISED void flag_cell(struct line *line, const char *key, bool present,
					 bool value)
{
	static const struct word truth[] = { { "false", 5 }, { "true", 4 } };

	if (!begin_cell(line, key, present))
		return;
	if (line->syntax == JSON)
		line->at = put_word(line->at, &truth[value]);
	else
		*line->at++ = '0' + value;
}

static inline SPECIALISED char *put_line(char *at, enum syntax syntax,
					 const struct lexicon *lexicon, __u32 cpu,
					 const struct addrtrace_sample *sample)
{
	struct line line = { syntax, syntax == JSON ? put_text(at, "{") : at };
	const GString *comm = syntax == CSV_HEADER ? NULL : comm_of(lexicon->comms, cpu, sample);
	unsigned int flags = sample->flags, shift = sample->page_shift;
	__u64 weight = input_weight(lexicon->input, cpu, sample);
	__u64 detail_weight = input_detail_weight(lexicon->input, cpu, sample);

#define IS(flag) (flags & ADDRTRACE_SAMPLE_##flag)
	number_cell(&line, "time_ns", true, sample->time);
	number_cell(&line, "cpu", true, cpu);
	number_cell(&line, "pid", true, sample->pid);
	number_cell(&line, "tid", true, sample->tid);
	address_cell(&line, "ip", true, sample->ip);
	address_cell(&line, "vaddr", true, sample->vaddr);
	address_cell(&line, "paddr", IS(HAS_PADDR), sample->paddr);
	word_cell(&line, "op", &lexicon->ops[flags & OP_MASK]);
	word_cell(&line, "level", &lexicon->levels[sample->level]);
	number_cell(&line, "latency", IS(HAS_LATENCY), sample->latency);
	number_cell(&line, "size", sample->size, sample->size);
	number_cell(&line, "page_size", shift, 1ULL << MIN(shift, MAX_PAGE_SHIFT));
	flag_cell(&line, "tlb_miss", IS(HAS_TLB), IS(TLB_MISS));
	flag_cell(&line, "remote", IS(HAS_REMOTE), IS(REMOTE));
	flag_cell(&line, "hitm", IS(HAS_HITM), IS(HITM));
	flag_cell(&line, "locked", IS(HAS_LOCKED), IS(LOCKED));
	flag_cell(&line, "paddr_lookup", IS(HAS_PADDR), IS(PADDR_LOOKUP));
	flag_cell(&line, "ip_next", true, IS(IP_NEXT));
	number_cell(&line, "weight", weight || detail_weight, weight);
#undef IS
	if (begin_cell(&line, "comm", comm))
		line.at = mempcpy(line.at, comm->str, comm->len);
	number_cell(&line, "level_weight", weight || detail_weight, detail_weight);
	return put_text(line.at, syntax == JSON ? "}\n" : "\n");
}

static char *quote_json(const char *name)
{
	json_auto_t *string = text_json(name);

	return json_dumps(string, JSON_ENCODE_ANY);
}

static inline SPECIALISED void export_table(struct exporter *export, enum syntax syntax)
{
	struct sink *sink = export->sink;
	struct addrtrace_batch batch;
	struct lexicon lexicon = { .input = &export->input };

	words_init(lexicon.ops, addrtrace_op_name, "");
	words_init(lexicon.levels, addrtrace_level_name, "");
	lexicon.comms = comms_new(export->input.trace, syntax == CSV ? text_csv : quote_json);
	if (syntax == CSV)
		sink_commit(sink, put_line(sink_reserve(sink), CSV_HEADER, &lexicon, 0,
					   &(struct addrtrace_sample){}));

	input_start(&export->input, (struct trace_pass){ ADDRTRACE_ORDER_TIME });
	while (input_next(&export->input, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			if (batch.records[i].type == ADDRTRACE_RECORD_SAMPLE)
				sink_commit(sink,
					    put_line(sink_reserve(sink), syntax, &lexicon,
						     batch.cpus[i], &batch.records[i].sample));
			else
				input_note(&export->input, batch.cpus[i], &batch.records[i]);
		}
	}
	comms_free(lexicon.comms);
}

void export_csv(struct exporter *export)
{
	export_table(export, CSV);
}

void export_jsonl(struct exporter *export)
{
	export_table(export, JSON);
}
