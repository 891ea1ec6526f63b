// SPDX-License-Identifier: GPL-2.0
/*
 * Most of a sample repeats an earlier one: the same thread, at the same instruction, with the same
 * outcome. That part is its "site" and is stored once. What is left is stored as a difference from
 * a prediction, the address from the site's previous address, so that an instruction that strides
 * costs next to nothing however its samples are mixed with others.
 *
 * Records of other types take the same path, read as if they were samples.
 */
#include <string.h>

#include "codec.h"
#include "planes.h"

#define ROOM		(MAX_CHUNK_RECORDS + PLANES_BLOCK)
#define NEW_SITE	0
#define SITE_HASH_BITS	14
#define PAGE_SLOTS	8192
#define BASE_PAGE_SHIFT 12
#define MAX_PAGE_SHIFT	63
#define LATENCY_SHIFT	48
#define KIND_MASK	((1ULL << LATENCY_SHIFT) - 1)
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/* struct addrtrace_sample by the word. */
struct words {
	__u64 head; /* its kind (type, level, size, page_shift and flags), and the latency */
	__u64 time;
	__u64 ip;
	__u64 vaddr;
	__u64 paddr;
	__u64 task;
} __attribute__((may_alias));

/* A site's columns, each a difference from the previous site's. */
enum site_column {
	SITE_KIND,
	SITE_IP,
	SITE_TASK,
	SITE_VADDR,
	SITE_FRAME,
	SITE_COLUMNS
};

/* Those, and the five of the records. */
#define NR_COLUMNS (SITE_COLUMNS + 5)

struct site {
	__u64 value[SITE_COLUMNS]; /* vaddr and frame are those of its latest record */
	__u64 page_shift; /* 0 if it has no physical address */
	__u64 padding[2]; /* to a power of two */
};

struct preamble {
	__u64 time; /* of the first record */
	__u16 nr_sites;
	__u8 masks[NR_COLUMNS];
} __attribute__((packed));

struct codec {
	size_t nr_sites; /* of the run last encoded */
	__u16 site[ROOM]; /* NEW_SITE, or the number of an earlier one */
	__u16 latency[ROOM];
	__u64 time[ROOM];
	__u64 vaddr[ROOM];
	__u64 frame[ROOM];
	__u64 site_columns[SITE_COLUMNS][ROOM];
	struct site sites[MAX_CHUNK_RECORDS + 1]; /* counted from 1 */
	__u16 site_by_hash[1 << SITE_HASH_BITS]; /* a hint, so it may be stale */
	__u16 record_by_page[PAGE_SLOTS];
	__u8 data[sizeof(struct preamble) + NR_COLUMNS * sizeof(__u64) * ROOM];
};

struct column {
	void *values;
	size_t width;
	size_t count;
};

struct codec *codec_new(void)
{
	return g_new0(struct codec, 1);
}

/* In the order in which they are stored. */
static void list_columns(struct codec *codec, size_t nr_sites, size_t count, struct column *list)
{
	for (size_t i = 0; i < SITE_COLUMNS; i++)
		*list++ = (struct column){ codec->site_columns[i], sizeof(__u64), nr_sites };
	*list++ = (struct column){ codec->site, sizeof(*codec->site), count };
	*list++ = (struct column){ codec->latency, sizeof(*codec->latency), count };
	*list++ = (struct column){ codec->time, sizeof(*codec->time), count };
	*list++ = (struct column){ codec->vaddr, sizeof(*codec->vaddr), count };
	*list++ = (struct column){ codec->frame, sizeof(*codec->frame), count };
}

/* 0, -1, 1, -2 become 0, 1, 2, 3: a small step either way leaves the high bytes zero. */
static __u64 zigzag(__u64 difference)
{
	return difference << 1 ^ (__u64)((__s64)difference >> 63);
}

static __u64 unzigzag(__u64 code)
{
	return code >> 1 ^ -(code & 1);
}

static __u64 page_shift_of(__u64 kind)
{
	struct addrtrace_sample sample;

	memcpy(&sample, &kind, sizeof(kind));
	if (!(sample.flags & ADDRTRACE_SAMPLE_HAS_PADDR))
		return 0;
	return CLAMP(sample.page_shift, BASE_PAGE_SHIFT, MAX_PAGE_SHIFT);
}

/* The distance in pages from virtual to physical; rotated, not shifted, so that no bit is lost. */
static __u64 frame_of(const struct words *record)
{
	__u64 distance = record->paddr - record->vaddr;

	return distance >> BASE_PAGE_SHIFT | distance << (64 - BASE_PAGE_SHIFT);
}

static __u64 paddr_of(__u64 frame, __u64 vaddr)
{
	return vaddr + (frame << BASE_PAGE_SHIFT | frame >> (64 - BASE_PAGE_SHIFT));
}

/* A page seen before in this run probably lies where it did; another, near the site's last. */
static inline __u64 predict_frame(struct codec *codec, const struct words *records, size_t i,
				  const struct site *site)
{
	__u64 page = records[i].vaddr >> site->page_shift;
	size_t earlier = codec->record_by_page[page % PAGE_SLOTS];

	codec->record_by_page[page % PAGE_SLOTS] = i;
	if (records[earlier].vaddr >> site->page_shift == page && i)
		return frame_of(&records[earlier]);
	return site->value[SITE_FRAME];
}

static G_GNUC_NO_INLINE void add_site(struct codec *codec, size_t number,
				      const struct words *record)
{
	struct site *site = &codec->sites[number];

	site->value[SITE_KIND] = record->head & KIND_MASK;
	site->value[SITE_IP] = record->ip;
	site->value[SITE_TASK] = record->task;
	site->value[SITE_VADDR] = record->vaddr;
	site->page_shift = page_shift_of(record->head);
	site->value[SITE_FRAME] = site->page_shift ? frame_of(record) : record->paddr;
	for (size_t i = 0; i < SITE_COLUMNS; i++)
		codec->site_columns[i][number - 1] = site->value[i];
}

/* Fills the columns, and returns the number of sites. */
static G_GNUC_NO_INLINE size_t take_apart(struct codec *codec, const struct words *records,
					  size_t count)
{
	__u64 time = records->time;
	size_t nr_sites = 0;

	for (size_t i = 0; i < count; i++) {
		const struct words *record = &records[i];
		__u64 kind = record->head & KIND_MASK, frame, expected;
		size_t hash = ((kind << 16) + record->ip + record->task) * GOLDEN_RATIO >>
			      (64 - SITE_HASH_BITS);
		size_t number = codec->site_by_hash[hash];
		struct site *site = &codec->sites[number];

		codec->site[i] = number;
		if (G_UNLIKELY(number - 1 >= nr_sites || site->value[SITE_KIND] != kind ||
			       site->value[SITE_IP] != record->ip ||
			       site->value[SITE_TASK] != record->task)) {
			codec->site[i] = NEW_SITE;
			codec->site_by_hash[hash] = ++nr_sites;
			add_site(codec, nr_sites, record);
			site = &codec->sites[nr_sites];
		}
		codec->latency[i] = record->head >> LATENCY_SHIFT;
		codec->time[i] = record->time - time;
		time = record->time;
		codec->vaddr[i] = zigzag(record->vaddr - site->value[SITE_VADDR]);
		site->value[SITE_VADDR] = record->vaddr;
		if (site->page_shift) {
			frame = frame_of(record);
			expected = predict_frame(codec, records, i, site);
		} else {
			frame = record->paddr;
			expected = site->value[SITE_FRAME];
		}
		codec->frame[i] = zigzag(frame - expected);
		site->value[SITE_FRAME] = frame;
	}
	return nr_sites;
}

void codec_encode(struct codec *codec, const union addrtrace_record *records, size_t count,
		  struct payload *payload)
{
	struct preamble preamble = { .time = records->sample.time };
	struct column columns[NR_COLUMNS];

	memset(codec->record_by_page, 0, sizeof(codec->record_by_page));
	codec->nr_sites = take_apart(codec, (const struct words *)records, count);
	preamble.nr_sites = codec->nr_sites;
	for (size_t i = 0; i < SITE_COLUMNS; i++) {
		__u64 *column = codec->site_columns[i];

		for (size_t n = preamble.nr_sites; n--;)
			column[n] = zigzag(column[n] - (n ? column[n - 1] : 0));
	}

	*payload = (struct payload){ .data = codec->data, .size = sizeof(preamble) };
	list_columns(codec, preamble.nr_sites, count, columns);
	for (size_t i = 0; i < NR_COLUMNS; i++) {
		preamble.masks[i] = planes_split(codec->data + payload->size, columns[i].values,
						 columns[i].width, columns[i].count);
		for (int n = __builtin_popcount(preamble.masks[i]); n; n--)
			payload_extend(payload, columns[i].count);
	}
	memcpy(codec->data, &preamble, sizeof(preamble));
}

__u8 codec_lost_causes(const struct codec *codec)
{
	__u8 causes = 0;

	for (size_t n = 1; n <= codec->nr_sites; n++) {
		struct addrtrace_lost lost;

		memcpy(&lost, &codec->sites[n].value[SITE_KIND], sizeof(__u64));
		causes |= lost.type == ADDRTRACE_RECORD_LOST ? lost.causes : 0;
	}
	return causes;
}

static void restore_sites(struct codec *codec, size_t nr_sites)
{
	for (size_t n = 0; n < nr_sites; n++) {
		struct site *site = &codec->sites[n + 1];

		for (size_t i = 0; i < SITE_COLUMNS; i++)
			site->value[i] = site[-1].value[i] + unzigzag(codec->site_columns[i][n]);
		site->page_shift = page_shift_of(site->value[SITE_KIND]);
	}
}

static bool put_together(struct codec *codec, const struct preamble *preamble,
			 struct words *records, size_t count)
{
	size_t nr_sites = preamble->nr_sites, newest = 0;
	__u64 time = preamble->time;

	for (size_t i = 0; i < count; i++) {
		size_t number = codec->site[i] == NEW_SITE ? ++newest : codec->site[i];
		struct words *record = &records[i];
		__u64 frame = unzigzag(codec->frame[i]);
		struct site *site;

		if (number > nr_sites)
			return false;
		site = &codec->sites[number];
		time += codec->time[i];
		site->value[SITE_VADDR] += unzigzag(codec->vaddr[i]);
		record->head = site->value[SITE_KIND] | (__u64)codec->latency[i] << LATENCY_SHIFT;
		record->time = time;
		record->ip = site->value[SITE_IP];
		record->vaddr = site->value[SITE_VADDR];
		record->task = site->value[SITE_TASK];
		if (site->page_shift) {
			frame += predict_frame(codec, records, i, site);
			record->paddr = paddr_of(frame, record->vaddr);
		} else {
			frame += site->value[SITE_FRAME];
			record->paddr = frame;
		}
		site->value[SITE_FRAME] = frame;
	}
	return newest == nr_sites;
}

bool codec_decode(struct codec *codec, const __u8 *data, size_t size,
		  union addrtrace_record *records, size_t count)
{
	struct column columns[NR_COLUMNS];
	struct preamble preamble;
	size_t used = sizeof(preamble);

	if (size < sizeof(preamble) || count > MAX_CHUNK_RECORDS)
		return false;
	memcpy(&preamble, data, sizeof(preamble));
	if (preamble.nr_sites > count)
		return false;
	list_columns(codec, preamble.nr_sites, count, columns);
	for (size_t i = 0; i < NR_COLUMNS; i++) {
		__u8 mask = preamble.masks[i];
		size_t length = planes_size(mask, columns[i].count);

		if (mask >> columns[i].width || length > size - used)
			return false;
		planes_join(columns[i].values, columns[i].width, columns[i].count, data + used,
			    mask);
		used += length;
	}
	restore_sites(codec, preamble.nr_sites);
	memset(codec->record_by_page, 0, sizeof(codec->record_by_page));
	return used == size && put_together(codec, &preamble, (struct words *)records, count);
}
