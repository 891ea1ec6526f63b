// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "base/topology.h"
#include "output/export/perf-header.h"

#define PERF_MAGIC	     0x32454c4946524550ULL /* "PERFILE2" */
#define STRING_ALIGNMENT     8
#define UPDATE_NAME	     2
#define MEM_TOPOLOGY_VERSION 1
#define MAX_TOPOLOGY_BITS    (1 << 24)

/* perf refuses an attribute that is longer than its own, so this is not sizeof. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER7

struct section {
	__u64 offset;
	__u64 size;
};

struct file_header {
	__u64 magic;
	__u64 size;
	__u64 attr_size;
	struct section attrs;
	struct section data;
	struct section unused;
	__u64 features[4];
};

/* All that comes before the records. The header says how many of the events there are. */
struct file_start {
	struct file_header header;
	__u64 ids[PERF_DETAIL_ID];
	struct {
		__u8 attr[ATTR_SIZE];
		struct section ids;
	} events[PERF_DETAIL_ID];
};

struct feature {
	unsigned int bit;
	void (*encode)(GByteArray *out, const struct input *input);
};

static struct addrtrace_start settings_of(const struct input *input)
{
	return input_settings(input) ? input_settings(input)->start : (struct addrtrace_start){};
}

static const struct addrtrace_machine *machine_of(const struct input *input)
{
	static const struct addrtrace_machine unknown = { "", "", "" };

	return input->summary->machine ?: &unknown;
}

bool perf_has_detail(const struct input *input)
{
	return input_fields(input) & ADDRTRACE_FIELD_DETAIL;
}

/* The ids count from 1, so this is the number of events too. */
static unsigned int last_id(const struct input *input)
{
	return perf_has_detail(input) ? PERF_DETAIL_ID : PERF_EVENT_ID;
}

static const char *name_of_id(const struct input *input, unsigned int id)
{
	return id == PERF_DETAIL_ID ? "load-detail" :
				      name_of(addrtrace_event_name, settings_of(input).event);
}

static void describe_event(const struct input *input, __u8 out[ATTR_SIZE])
{
	struct addrtrace_start start = settings_of(input);
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = ATTR_SIZE,
		.sample_period = start.weight,
		.sample_type = PERF_SAMPLE_FIELDS,
		.exclude_kernel = !(start.flags & ADDRTRACE_FLAG_KERNEL),
		.exclude_hv = 1,
		.precise_ip = 2,
		.mmap = 1,
		.mmap2 = 1,
		.mmap_data = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
	};

	memcpy(out, &attr, ATTR_SIZE);
}

static void add_u32(GByteArray *out, __u32 value)
{
	g_byte_array_append(out, (const guint8 *)&value, sizeof(value));
}

static void add_u64(GByteArray *out, __u64 value)
{
	g_byte_array_append(out, (const guint8 *)&value, sizeof(value));
}

static void add_string(GByteArray *out, const char *text)
{
	static const guint8 zeros[STRING_ALIGNMENT];
	g_autofree char *safe = text_printable(text);
	size_t length = strlen(safe), padding = STRING_ALIGNMENT - length % STRING_ALIGNMENT;

	add_u32(out, length + padding);
	g_byte_array_append(out, (const guint8 *)safe, length);
	g_byte_array_append(out, zeros, padding);
}

static void encode_host(GByteArray *out, const struct input *input)
{
	add_string(out, machine_of(input)->host);
}

static void encode_release(GByteArray *out, const struct input *input)
{
	add_string(out, machine_of(input)->kernel);
}

static void encode_arch(GByteArray *out, const struct input *input G_GNUC_UNUSED)
{
	add_string(out, "x86_64");
}

static void encode_cpu_model(GByteArray *out, const struct input *input)
{
	add_string(out, machine_of(input)->cpu_model);
}

static size_t count_cpus(const struct addrtrace_summary *summary)
{
	size_t count = summary->machine ? summary->machine->nr_cpus : 0;

	if (summary->nr_streams)
		count = MAX(count, summary->streams[summary->nr_streams - 1].start.cpu + 1);
	return MAX(count, 1);
}

static void encode_nr_cpus(GByteArray *out, const struct input *input)
{
	add_u32(out, count_cpus(input->summary)); /* available */
	add_u32(out, count_cpus(input->summary)); /* online */
}

static void encode_event(GByteArray *out, const struct input *input)
{
	__u8 attr[ATTR_SIZE];

	describe_event(input, attr);
	add_u32(out, last_id(input));
	add_u32(out, sizeof(attr));
	for (unsigned int id = PERF_EVENT_ID; id <= last_id(input); id++) {
		g_byte_array_append(out, attr, sizeof(attr));
		add_u32(out, 1); /* ids */
		add_string(out, name_of_id(input, id));
		add_u64(out, id);
	}
}

/* perf c2c indexes by a sample's node unchecked, so a CPU whose node is not known is in node 0. */
static void encode_nodes(GByteArray *out, const struct input *input)
{
	const struct addrtrace_machine *machine = machine_of(input);
	size_t nr_nodes = MAX(topology_nr_nodes(machine), 1);

	add_u32(out, nr_nodes);
	for (size_t node = 0; node < nr_nodes; node++) {
		struct cpus cpus = topology_cpus(machine, node);
		g_autofree char *list = NULL;

		for (size_t cpu = 0; !node && cpu < count_cpus(input->summary); cpu++) {
			if (cpu >= machine->nr_cpus || machine->cpu_nodes[cpu] < 0)
				cpus_add(&cpus, cpu);
		}
		list = cpus_format(&cpus);
		add_u32(out, node);
		add_u64(out, topology_bytes(machine, node) >> 10);
		add_u64(out, 0); /* free */
		add_string(out, list);
	}
}

static void encode_node_memory(GByteArray *out, const struct addrtrace_machine *machine,
			       size_t node, unsigned int shift, __u64 nr_blocks)
{
	size_t nr_words = (nr_blocks + 63) / 64;
	__u64 *bitmap = g_new0(__u64, nr_words);

	for (size_t i = 0; i < machine->nr_memory; i++) {
		const struct addrtrace_memory *range = &machine->memory[i];

		for (__u64 n = range->from >> shift; range->node == node && n < range->to >> shift;
		     n++)
			bitmap[n / 64] |= 1ULL << n % 64;
	}
	add_u64(out, node);
	add_u64(out, nr_blocks); /* once for the node, */
	add_u64(out, nr_blocks); /* once for its bitmap */
	g_byte_array_append(out, (const guint8 *)bitmap, nr_words * sizeof(*bitmap));
	g_free(bitmap);
}

/* Without physical addresses none is looked up, but perf c2c warns if there is no memory at all. */
static const struct addrtrace_machine *memory_map(const struct input *input)
{
	static const struct addrtrace_memory page = { 0, 4096, 0 };
	static const struct addrtrace_machine token = { .memory = &page, .nr_memory = 1 };

	return input_fields(input) & ADDRTRACE_FIELD_PADDR ? machine_of(input) : &token;
}

/* A bitmap for each node, of the largest blocks that its ranges are made of. */
static void encode_memory(GByteArray *out, const struct input *input)
{
	const struct addrtrace_machine *machine = memory_map(input);
	size_t nr_nodes = topology_nr_nodes(machine);
	__u64 edges = 0, top = 0;
	unsigned int shift;

	for (size_t i = 0; i < machine->nr_memory; i++) {
		edges |= machine->memory[i].from | machine->memory[i].to;
		top = MAX(top, machine->memory[i].to);
	}
	if (!top)
		return;
	shift = __builtin_ctzll(edges);
	/* Bounds the size of the bitmaps and the work of filling them, whatever a file claims. */
	while (top >> shift > MAX_TOPOLOGY_BITS / (nr_nodes + machine->nr_memory / 16 + 1))
		shift++;
	add_u64(out, MEM_TOPOLOGY_VERSION);
	add_u64(out, 1ULL << shift);
	add_u64(out, nr_nodes);
	for (size_t node = 0; node < nr_nodes; node++)
		encode_node_memory(out, machine, node, shift, top >> shift);
}

/* By rising bit. A pipe does without: only perf c2c needs any, and it reads no pipe. */
static const struct feature features[] = {
	{ 3, encode_host },	 { 4, encode_release }, { 6, encode_arch },   { 7, encode_nr_cpus },
	{ 8, encode_cpu_model }, { 12, encode_event },	{ 14, encode_nodes }, { 22, encode_memory },
};

bool perf_is_seekable(const struct sink *sink)
{
	struct stat status;

	return !fstat(sink->fd, &status) && S_ISREG(status.st_mode) && !status.st_size &&
	       !(fcntl(sink->fd, F_GETFL) & O_APPEND);
}

static void announce_event(const struct exporter *export, unsigned int id)
{
	struct {
		struct {
			struct perf_event_header header;
			__u8 attr[ATTR_SIZE];
			__u64 id;
		} event;
		struct {
			struct perf_event_header header;
			__u64 what;
			__u64 id;
			char text[WORD_SIZE];
		} name;
	} start = {
		{ { PERF_RECORD_HEADER_ATTR, 0, sizeof(start.event) }, .id = id },
		{ { PERF_RECORD_EVENT_UPDATE, 0, sizeof(start.name) }, UPDATE_NAME, id },
	};

	describe_event(export->input, start.event.attr);
	g_strlcpy(start.name.text, name_of_id(export->input, id), sizeof(start.name.text));
	sink_write(export->sink, &start, sizeof(start));
}

static void begin_pipe(const struct exporter *export)
{
	const __u64 header[] = { PERF_MAGIC, 2 * sizeof(__u64) };

	sink_write(export->sink, header, sizeof(header));
	for (unsigned int id = PERF_EVENT_ID; id <= last_id(export->input); id++)
		announce_event(export, id);
}

void perf_begin(const struct exporter *export, bool seekable)
{
	if (seekable)
		sink_write(export->sink, &(struct file_start){}, sizeof(struct file_start));
	else
		begin_pipe(export);
}

/* Writes a table of sections and then their bodies. Returns the bits of those that it wrote. */
static __u64 write_features(const struct exporter *export, __u64 offset)
{
	g_autoptr(GByteArray) bodies = g_byte_array_new();
	struct section table[G_N_ELEMENTS(features)];
	size_t count = 0;
	__u64 bits = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
		size_t begin = bodies->len;

		features[i].encode(bodies, export->input);
		if (bodies->len == begin)
			continue;
		table[count++] = (struct section){ begin, bodies->len - begin };
		bits |= 1ULL << features[i].bit;
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += offset + count * sizeof(*table);
	sink_write(export->sink, table, count * sizeof(*table));
	sink_write(export->sink, bodies->data, bodies->len);
	return bits;
}

void perf_finish_file(const struct exporter *export)
{
	__u64 end = export->sink->flushed + export->sink->used;
	__u64 attr_size = ATTR_SIZE + sizeof(struct section);
	struct file_start start = {
		.header = { .magic = PERF_MAGIC,
			    .size = sizeof(start.header),
			    .attr_size = attr_size,
			    .attrs = { offsetof(struct file_start, events),
				       last_id(export->input) * attr_size },
			    .data = { sizeof(start), end - sizeof(start) },
			    .features = { write_features(export, end) } },
		.ids = { PERF_EVENT_ID, PERF_DETAIL_ID },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(start.events); i++) {
		describe_event(export->input, start.events[i].attr);
		start.events[i].ids = (struct section){
			offsetof(struct file_start, ids) + i * sizeof(__u64), sizeof(__u64)
		};
	}
	sink_overwrite_start(export->sink, &start, sizeof(start));
}
