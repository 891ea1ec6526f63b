// SPDX-License-Identifier: GPL-2.0
/* A line for each sample, as CSV or as JSON: the same columns in two syntaxes. */
#include "base/text.h"
#include "output/export/names.h"

#define MAX_PAGE_SHIFT 63
/* Longer than any name that Linux gives a thread, and short enough to fit a line when escaped. */
#define MAX_COMM 64

/* With the syntax and the keys constant, a line compiles to straight code. */
#define SPECIALISED __attribute__((always_inline))

enum syntax {
	CSV_HEADER,
	CSV,
	JSON
};

/* A thread's name, and the same escaped for its cell. Both are NULL if it is not known. */
struct comm {
	const char *name;
	const GString *cell;
};

struct columns {
	struct word ops[G_MAXUINT8 + 1];
	struct word levels[G_MAXUINT8 + 1];
	const struct input *input;
	struct names_cache *names;
	struct name_cells *name_cells; /* with --names */
	GHashTable *cells; /* of GString, by name; equal names are one pointer */
	struct comm comms[ADDRTRACE_MAX_CPUS]; /* a CPU's next sample nearly always has the same */
};

struct line {
	enum syntax syntax;
	char *at;
	bool begun;
};

static char *quote_json(const char *name)
{
	json_auto_t *string = text_json(name);

	return json_dumps(string, JSON_ENCODE_ANY);
}

static void free_cell(void *cell)
{
	g_string_free(cell, TRUE);
}

static const GString *cell_of_name(struct columns *columns, enum syntax syntax, const char *name)
{
	GString *cell = g_hash_table_lookup(columns->cells, name);

	if (name && !cell) {
		g_autofree char *cut = g_strndup(name, MAX_COMM);
		g_autofree char *escaped = syntax == CSV ? text_csv(cut) : quote_json(cut);

		cell = g_string_new(escaped);
		g_hash_table_insert(columns->cells, (char *)name, cell);
	}
	return cell;
}

static inline const GString *comm_of(struct columns *columns, enum syntax syntax, __u32 cpu,
				     const struct addrtrace_sample *sample)
{
	const char *name = names_task(columns->names, sample).name;
	struct comm *comm = &columns->comms[cpu];

	if (G_UNLIKELY(comm->name != name))
		*comm = (struct comm){ name, cell_of_name(columns, syntax, name) };
	return comm->cell;
}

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

static inline SPECIALISED char *put_line(char *at, enum syntax syntax, struct columns *columns,
					 __u32 cpu, const struct addrtrace_sample *sample)
{
	struct line line = { syntax, syntax == JSON ? put_text(at, "{") : at };
	const GString *comm = syntax == CSV_HEADER ? NULL : comm_of(columns, syntax, cpu, sample);
	unsigned int flags = sample->flags, shift = sample->page_shift;
	__u64 weight = input_weight(columns->input, cpu, sample);
	__u64 detail_weight = input_detail_weight(columns->input, cpu, sample);

#define IS(flag) (flags & ADDRTRACE_SAMPLE_##flag)
	number_cell(&line, "time_ns", true, sample->time);
	number_cell(&line, "cpu", true, cpu);
	number_cell(&line, "pid", true, sample->pid);
	number_cell(&line, "tid", true, sample->tid);
	address_cell(&line, "ip", true, sample->ip);
	address_cell(&line, "vaddr", true, sample->vaddr);
	address_cell(&line, "paddr", IS(HAS_PADDR), sample->paddr);
	word_cell(&line, "op", &columns->ops[flags & OP_MASK]);
	word_cell(&line, "level", &columns->levels[sample->level]);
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
	return line.at;
}

static inline SPECIALISED void export_sample(struct exporter *export, enum syntax syntax,
					     struct columns *columns,
					     const struct addrtrace_batch *batch, size_t index)
{
	char *at = put_line(sink_reserve(export->sink), syntax, columns, batch->cpus[index],
			    &batch->records[index].sample);

	if (columns->name_cells) {
		sink_commit(export->sink, at);
		name_cells_write(columns->name_cells, batch, index);
		at = sink_reserve(export->sink);
	}
	sink_commit(export->sink, put_text(at, syntax == JSON ? "}\n" : "\n"));
}

static inline SPECIALISED void export_table(struct exporter *export, enum syntax syntax)
{
	struct sink *sink = export->sink;
	g_autofree struct columns *columns = g_new0(struct columns, 1);
	g_autoptr(GHashTable) cells = g_hash_table_new_full(NULL, NULL, NULL, free_cell);
	struct addrtrace_batch batch;

	columns->input = export->input;
	columns->names = export->cache;
	columns->cells = cells;
	words_init(columns->ops, addrtrace_op_name, "");
	words_init(columns->levels, addrtrace_level_name, "");
	columns->name_cells = export->driver ? name_cells_new(export, syntax == JSON) : NULL;
	if (syntax == CSV) {
		sink_commit(sink, put_line(sink_reserve(sink), CSV_HEADER, columns, 0,
					   &(struct addrtrace_sample){}));
		sink_printf(sink, "%s\n", export->driver ? NAME_COLUMNS : "");
	}

	input_start(export->input, ADDRTRACE_ORDER_TIME, ADDRTRACE_OMIT_NOTHING);
	while (export_next(export, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			if (batch.records[i].type == ADDRTRACE_RECORD_SAMPLE)
				export_sample(export, syntax, columns, &batch, i);
			else
				input_note(export->input, batch.cpus[i], &batch.records[i]);
		}
	}
	g_clear_pointer(&columns->name_cells, name_cells_free);
}

void export_csv(struct exporter *export)
{
	export_table(export, CSV);
}

void export_jsonl(struct exporter *export)
{
	export_table(export, JSON);
}
