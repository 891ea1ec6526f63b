// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/clocks.h"
#include "base/text.h"
#include "output/dump.h"

#define ADDRESS_WIDTH 14 /* "0x" and a user-space address */
#define OP_WIDTH      5
#define LEVEL_WIDTH   7
#define ORIGIN_SIZE   48 /* the widest CPU, pid and tid, and what put_padded() scribbles on */

#define FLAG(name) ADDRTRACE_SAMPLE_##name
#define MARKS                                                                             \
	(FLAG(TLB_MISS) | FLAG(REMOTE) | FLAG(HITM) | FLAG(LOCKED) | FLAG(PADDR_LOOKUP) | \
	 FLAG(IP_NEXT) | FLAG(DETAIL))

struct dump {
	struct sink *sink;
	__u64 start_time;
	bool has_paddr;
	bool with_sideband;
	struct word ops[G_MAXUINT8 + 1];
	struct word levels[G_MAXUINT8 + 1];
	struct word marks[G_MAXUINT8 + 1];
	struct word sizes[G_MAXUINT8 + 1];
	struct word page_sizes[G_MAXUINT8 + 1];
	/* A CPU's next sample is nearly always of the same thread. */
	struct origin {
		__u32 pid;
		__u32 tid;
		size_t length; /* 0 before the first */
		char text[ORIGIN_SIZE];
	} origins[ADDRTRACE_MAX_CPUS];
};

/* By the number of its bit in addrtrace_sample.flags. */
static const char *mark_name(unsigned int bit)
{
	static const char *const names[] = {
		[__builtin_ctz(FLAG(TLB_MISS))] = "tlb-miss",
		[__builtin_ctz(FLAG(REMOTE))] = "remote",
		[__builtin_ctz(FLAG(HITM))] = "hitm",
		[__builtin_ctz(FLAG(LOCKED))] = "locked",
		[__builtin_ctz(FLAG(PADDR_LOOKUP))] = "looked-up",
		[__builtin_ctz(FLAG(IP_NEXT))] = "ip-next",
		[__builtin_ctz(FLAG(DETAIL))] = "detail",
	};

	return bit < G_N_ELEMENTS(names) ? names[bit] : NULL;
}

static inline char *put_time(const struct dump *dump, char *at, __u64 time, unsigned int width)
{
	time -= MIN(time, dump->start_time);
	at = put_padded(at, time / NS_PER_SECOND, width, ' ');
	*at++ = '.';
	return put_padded(at, time % NS_PER_SECOND, 9, '0');
}

/* Blanks from @at up to @width columns after @begin, and one more. */
static char *put_gap(char *begin, char *at, size_t width)
{
	memset(at, ' ', WORD_SIZE);
	return MAX(at, begin + width) + 1;
}

static inline char *put_number(char *at, bool present, __u64 value, unsigned int width)
{
	char *end = put_padded(at, value * present, width, ' ');

	end[-1] -= !present * ('0' - '-');
	*end = ' ';
	return end + 1;
}

static char *put_page_size(char *at, unsigned int shift)
{
	if (!shift || shift >= 64)
		return put_text(at, "   -");
	at = put_padded(at, 1U << shift % 10, 3, ' ');
	*at = "BKMGTPE"[shift / 10];
	return at + 1;
}

static void make_size_words(struct dump *dump)
{
	for (unsigned int value = 0; value <= G_MAXUINT8; value++) {
		char text[2 * WORD_SIZE];

		word_set(&dump->sizes[value], text, put_number(text, value, value, 4));
		word_set(&dump->page_sizes[value], text, put_page_size(text, value));
	}
}

static char *put_origin(struct dump *dump, char *at, __u32 cpu,
			const struct addrtrace_sample *sample)
{
	struct origin *origin = &dump->origins[cpu];

	if (!origin->length || origin->pid != sample->pid || origin->tid != sample->tid) {
		char *end = put_number(put_text(origin->text, " "), true, cpu, 4);

		end = put_number(end, true, sample->pid, 7);
		end = put_number(end, true, sample->tid, 7);
		origin->pid = sample->pid;
		origin->tid = sample->tid;
		origin->length = end - origin->text;
	}
	memcpy(at, origin->text, sizeof(origin->text));
	return at + origin->length;
}

static void print_sample(struct dump *dump, __u32 cpu, const struct addrtrace_sample *sample)
{
	char *at = put_time(dump, sink_reserve(dump->sink), sample->time, 4);

	at = put_origin(dump, at, cpu, sample);
	at = put_gap(at, put_address(at, sample->ip), ADDRESS_WIDTH);
	at = put_gap(at, put_address(at, sample->vaddr), ADDRESS_WIDTH);
	if (sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)
		at = put_gap(at, put_address(at, sample->paddr), ADDRESS_WIDTH);
	else if (dump->has_paddr)
		at = put_gap(at, put_text(at, "-"), ADDRESS_WIDTH);
	at = put_gap(at, put_word(at, &dump->ops[sample->flags & OP_MASK]), OP_WIDTH);
	at = put_word(at, &dump->sizes[sample->size]);
	at = put_gap(at, put_word(at, &dump->levels[sample->level]), LEVEL_WIDTH);
	at = put_number(at, sample->flags & ADDRTRACE_SAMPLE_HAS_LATENCY, sample->latency, 7);
	at = put_word(at, &dump->page_sizes[sample->page_shift]);
	for (unsigned int bits = sample->flags & MARKS; bits; bits &= bits - 1)
		at = put_word(put_text(at, " "), &dump->marks[__builtin_ctz(bits)]);
	sink_commit(dump->sink, put_text(at, "\n"));
}

static void begin_note(const struct dump *dump, __u64 time)
{
	char *at = put_text(sink_reserve(dump->sink), "#");

	sink_commit(dump->sink, put_text(put_time(dump, at, time, 3), " "));
}

static void print_raw(struct sink *sink, const struct addrtrace_raw *raw)
{
	char *at = put_text(sink_reserve(sink), "raw");

	for (size_t i = 0; i < G_N_ELEMENTS(raw->words); i++)
		at = put_address(put_text(at, " "), raw->words[i]);
	sink_commit(sink, put_text(at, "\n"));
}

static void print_block(struct sink *sink, const struct addrtrace_block *block)
{
	if (block->site)
		sink_printf(sink, "block 0x%llx-0x%llx of site %llu\n", block->start,
			    block->start + block->size, block->site);
	else
		sink_printf(sink, "block unknown\n");
}

static void print_weight(struct sink *sink, const struct addrtrace_weight *weight)
{
	g_autofree char *causes = names_of_bits(addrtrace_thinning_name, weight->causes, ", ");

	sink_printf(sink, "weight: one sample for %llu", weight->weight);
	if (weight->detail_weight)
		sink_printf(sink, ", one detail sample for %llu", weight->detail_weight);
	if (*causes)
		sink_printf(sink, " (%s)", causes);
	sink_printf(sink, "\n");
}

static void print_note(const struct dump *dump, __u32 cpu, const union addrtrace_record *record)
{
	const struct addrtrace_books *books = &record->totals.books;
	const struct addrtrace_start *start = &record->start;
	struct sink *sink = dump->sink;
	g_autofree char *bits = NULL;

	if (record->type == ADDRTRACE_RECORD_TOTALS)
		sink_printf(sink, "%-15s", "#");
	else
		begin_note(dump, record->sample.time);
	sink_commit(sink, put_number(sink_reserve(sink), true, cpu, 4));
	switch (record->type) {
	case ADDRTRACE_RECORD_START:
		sink_printf(sink, "start: %s %s, one sample for %u %s\n",
			    name_of(addrtrace_backend_name, start->backend),
			    name_of(addrtrace_event_name, start->event), start->weight,
			    name_of(addrtrace_unit_name, start->unit));
		break;
	case ADDRTRACE_RECORD_RANGE:
		sink_printf(sink, "range: 0x%llx-0x%llx\n", record->range.from, record->range.to);
		break;
	case ADDRTRACE_RECORD_RAW:
		print_raw(sink, &record->raw);
		break;
	case ADDRTRACE_RECORD_BLOCK:
		print_block(sink, (const struct addrtrace_block *)record);
		break;
	case ADDRTRACE_RECORD_WEIGHT:
		print_weight(sink, &record->weight);
		break;
	case ADDRTRACE_RECORD_LOST:
		bits = names_of_bits(addrtrace_lost_name, record->lost.causes, ", ");
		sink_printf(sink, "lost: %llu samples in %llu ns (%s)\n", record->lost.count,
			    record->lost.until - record->lost.time, bits);
		break;
	case ADDRTRACE_RECORD_STATE:
		bits = names_of_bits(addrtrace_halted_name, record->state.halted, ", ");
		sink_printf(sink, "state: %s", *bits ? bits : "sampling");
		if (record->state.end)
			sink_printf(sink, " (%s)", name_of(addrtrace_end_name, record->state.end));
		sink_printf(sink, "\n");
		break;
	case ADDRTRACE_RECORD_TOTALS:
		sink_printf(
			sink,
			"totals: %llu taken, %llu written, %llu filtered, %llu invalid, %llu lost\n",
			books->taken, books->written, books->filtered, books->invalid, books->lost);
		break;
	default:
		sink_printf(sink, "a record of unknown type %u\n", record->type);
	}
}

static void print_mapping(struct sink *sink, const struct addrtrace_sideband *entry)
{
	sink_printf(sink, " 0x%llx-0x%llx %c%c%c%c 0x%llx", entry->start,
		    entry->start + entry->length, entry->prot & PROT_READ ? 'r' : '-',
		    entry->prot & PROT_WRITE ? 'w' : '-', entry->prot & PROT_EXEC ? 'x' : '-',
		    entry->flags & MAP_SHARED ? 's' : 'p', entry->offset);
	for (size_t i = 0; i < entry->build_id_size; i++)
		sink_printf(sink, "%s%02x", i ? "" : " build-id=", entry->build_id[i]);
}

static void print_sideband(const struct dump *dump, const struct addrtrace_sideband *entry)
{
	g_autofree char *name = text_printable(entry->name);
	struct sink *sink = dump->sink;

	begin_note(dump, entry->time);
	sink_printf(sink, "   - %7u %7u %s", entry->pid, entry->tid,
		    name_of(addrtrace_sideband_name, entry->type));
	if (entry->type == ADDRTRACE_SIDEBAND_MMAP)
		print_mapping(sink, entry);
	else if (entry->type == ADDRTRACE_SIDEBAND_HEAP)
		sink_printf(sink, " %llu calls logged, %llu lost", entry->start, entry->length);
	else if (entry->type == ADDRTRACE_SIDEBAND_SITE_TOTALS)
		sink_printf(sink, " %llu: %llu blocks, %llu bytes", entry->offset, entry->start,
			    entry->length);
	else if (entry->type == ADDRTRACE_SIDEBAND_SITE ||
		 entry->type == ADDRTRACE_SIDEBAND_SITE_LABEL)
		sink_printf(sink, " %llu:", entry->offset);
	else if (entry->start)
		sink_printf(sink, " 0x%llx-0x%llx", entry->start, entry->start + entry->length);
	else if (entry->type == ADDRTRACE_SIDEBAND_FORK)
		sink_printf(sink, " by %u/%u", entry->parent_pid, entry->parent_tid);
	else if (entry->type == ADDRTRACE_SIDEBAND_LOST)
		sink_printf(sink, " %llu sideband entries", entry->length);
	sink_printf(sink, "%s%s\n", *name ? " " : "", name);
}

static void print_sideband_until(const struct dump *dump, struct input *input, __u64 time)
{
	const struct addrtrace_sideband *entry;

	while (dump->with_sideband && (entry = addrtrace_trace_next_sideband(input->trace, time))) {
		if (entry->type == ADDRTRACE_SIDEBAND_LOST ||
		    filter_keeps_pid(&input->filter, entry->pid))
			print_sideband(dump, entry);
	}
}

static struct dump *dump_begin(const struct input *input, struct sink *sink, bool with_sideband)
{
	struct dump *dump = g_new0(struct dump, 1);

	dump->sink = sink;
	dump->with_sideband = with_sideband;
	dump->start_time = input->summary->start_time;
	dump->has_paddr = input_fields(input) & ADDRTRACE_FIELD_PADDR;
	words_init(dump->ops, addrtrace_op_name, "-");
	words_init(dump->levels, addrtrace_level_name, "-");
	words_init(dump->marks, mark_name, "");
	make_size_words(dump);
	sink_printf(dump->sink, "#      seconds  cpu     pid     tid %-14s %-14s %s%s\n", "ip",
		    "vaddr", dump->has_paddr ? "paddr          " : "",
		    "op    size level   latency page");
	return dump;
}

void dump_write(struct input *input, struct sink *sink, bool with_sideband)
{
	g_autofree struct dump *dump = dump_begin(input, sink, with_sideband);
	struct addrtrace_batch batch;

	input_start(input, ADDRTRACE_ORDER_TIME, ADDRTRACE_OMIT_NOTHING);
	while (!sink->error && input_next(input, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			const union addrtrace_record *record = &batch.records[i];

			if (record->type != ADDRTRACE_RECORD_TOTALS)
				print_sideband_until(dump, input, record->sample.time);
			if (record->type == ADDRTRACE_RECORD_SAMPLE)
				print_sample(dump, batch.cpus[i], &record->sample);
			else
				print_note(dump, batch.cpus[i], record);
		}
	}
	print_sideband_until(dump, input, G_MAXUINT64);
}
