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

#include "lib/file/codec.h"
#include "lib/file/planes.h"

#define ROOM		(MAX_CHUNK_RECORDS + PLANES_BLOCK)
#define NEW_SITE	0
#define NO_KEY		1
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

/* A site's columns, each XORed with the previous site's. */
enum site_column {
	SITE_KIND,
	SITE_IP,
	SITE_TASK,
	SITE_VADDR,
	SITE_FRAME,
	SITE_COLUMNS
};

/* Those, and the five of the records. The addresses are last, so a reader can stop before them. */
#define NR_COLUMNS   (SITE_COLUMNS + 5)
#define VADDR_COLUMN (NR_COLUMNS - 2)
#define FRAME_COLUMN (NR_COLUMNS - 1)

struct site {
	__u64 value[SITE_COLUMNS]; /* vaddr and frame are those of its latest record */
	__u64 page_shift; /* 0 if it has no physical address */
	__u64 key; /* for the encoder: key_of() its records, or NO_KEY */
	__u64 padding; /* to a power of two */
};

struct preamble {
	__u64 time; /* of the first record */
	__u64 site[SITE_COLUMNS]; /* stands before the first site, and equals it */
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

size_t codec_max_size(size_t count)
{
	return sizeof(struct preamble) + NR_COLUMNS * sizeof(__u64) * count;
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

static __u64 key_of(const struct words *record)
{
	return record->head << (64 - LATENCY_SHIFT);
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
	/* All ones or none: no branch predictor could learn this. */
	__u64 known = -(__u64)(records[earlier].vaddr >> site->page_shift == page && i);

	codec->record_by_page[page % PAGE_SLOTS] = i;
	return (frame_of(&records[earlier]) & known) | (site->value[SITE_FRAME] & ~known);
}

static G_GNUC_NO_INLINE struct site *add_site(struct codec *codec, const struct words *record,
					      size_t hash)
{
	struct site *site = &codec->sites[++codec->nr_sites];

	codec->site_by_hash[hash] = codec->nr_sites;
	site->key = key_of(record);
	site->page_shift = page_shift_of(record->head);
	site->value[SITE_KIND] = record->head & KIND_MASK;
	site->value[SITE_IP] = record->ip;
	site->value[SITE_TASK] = record->task;
	site->value[SITE_VADDR] = record->vaddr;
	site->value[SITE_FRAME] = site->page_shift ? frame_of(record) : 0;
	for (size_t i = 0; i < SITE_COLUMNS; i++)
		codec->site_columns[i][codec->nr_sites - 1] = site->value[i];
	return site;
}

static void forget_sites(struct codec *codec)
{
	for (size_t n = 0; n <= codec->nr_sites; n++)
		codec->sites[n].key = NO_KEY;
	codec->nr_sites = 0;
}

/* Every instruction in this loop is paid for each sample that is recorded. */
static G_GNUC_NO_INLINE void take_apart(struct codec *restrict codec,
					const struct words *restrict records, size_t count)
{
	__u64 time = records->time;

	for (size_t i = 0; i < count; i++) {
		const struct words *record = &records[i];
		size_t hash = (key_of(record) + record->ip + record->task) * GOLDEN_RATIO >>
			      (64 - SITE_HASH_BITS);
		size_t number = codec->site_by_hash[hash];
		struct site *site = &codec->sites[number];
		__u64 frame;

		codec->site[i] = number;
		if (G_UNLIKELY(site->key != key_of(record) || site->value[SITE_IP] != record->ip ||
			       site->value[SITE_TASK] != record->task)) {
			codec->site[i] = NEW_SITE;
			site = add_site(codec, record, hash);
		}
		codec->latency[i] = record->head >> LATENCY_SHIFT;
		codec->time[i] = record->time - time;
		time = record->time;
		codec->vaddr[i] = zigzag(record->vaddr - site->value[SITE_VADDR]);
		site->value[SITE_VADDR] = record->vaddr;
		if (!site->page_shift) {
			codec->frame[i] = record->paddr;
			continue;
		}
		frame = frame_of(record);
		codec->frame[i] = zigzag(frame - predict_frame(codec, records, i, site));
		site->value[SITE_FRAME] = frame;
	}
}

void codec_encode(struct codec *codec, const union addrtrace_record *records, size_t count,
		  struct payload *payload)
{
	struct preamble preamble = { .time = records->sample.time };
	struct column columns[NR_COLUMNS];

	forget_sites(codec);
	memset(codec->record_by_page, 0, sizeof(codec->record_by_page));
	take_apart(codec, (const struct words *)records, count);
	preamble.nr_sites = codec->nr_sites;
	for (size_t i = 0; i < SITE_COLUMNS; i++) {
		__u64 *column = codec->site_columns[i];

		preamble.site[i] = column[0];
		for (size_t n = codec->nr_sites - 1; n; n--)
			column[n] ^= column[n - 1];
		column[0] = 0;
	}

	*payload = (struct payload){ .data = codec->data, .size = sizeof(preamble) };
	list_columns(codec, preamble.nr_sites, count, columns);
	for (size_t i = 0; i < NR_COLUMNS; i++) {
		size_t size, part;

		preamble.masks[i] = planes_split(codec->data + payload->size, columns[i].values,
						 columns[i].width, columns[i].count);
		size = planes_size(preamble.masks[i], columns[i].count);
		/* The sites' planes are too short to pay for a Huffman table each. */
		part = i < SITE_COLUMNS ? size : count;
		for (; size; size -= part)
			payload_extend(payload, part);
	}
	memcpy(codec->data, &preamble, sizeof(preamble));
}

bool codec_has_notes(const struct codec *codec)
{
	for (size_t n = 1; n <= codec->nr_sites; n++) {
		union addrtrace_record record = { .type = codec->sites[n].value[SITE_KIND] };

		if (addrtrace_is_note(&record))
			return true;
	}
	return false;
}

static void restore_sites(struct codec *codec, const struct preamble *preamble)
{
	for (size_t i = 0; i < SITE_COLUMNS; i++)
		codec->sites->value[i] = preamble->site[i];
	for (size_t n = 0; n < preamble->nr_sites; n++) {
		struct site *site = &codec->sites[n + 1];

		for (size_t i = 0; i < SITE_COLUMNS; i++)
			site->value[i] = site[-1].value[i] ^ codec->site_columns[i][n];
		site->page_shift = page_shift_of(site->value[SITE_KIND]);
	}
}

static G_GNUC_NO_INLINE bool put_together(struct codec *restrict codec,
					  const struct preamble *preamble,
					  struct words *restrict records, size_t count)
{
	size_t nr_sites = preamble->nr_sites, newest = 0;
	__u64 time = preamble->time;

	for (size_t i = 0; i < count; i++) {
		size_t is_new = codec->site[i] == NEW_SITE;
		size_t number = codec->site[i] + is_new * (newest + 1);
		struct words *record = &records[i];
		struct site *site;

		if (number > nr_sites)
			return false;
		newest += is_new;
		site = &codec->sites[number];
		time += codec->time[i];
		site->value[SITE_VADDR] += unzigzag(codec->vaddr[i]);
		record->head = site->value[SITE_KIND] | (__u64)codec->latency[i] << LATENCY_SHIFT;
		record->time = time;
		record->ip = site->value[SITE_IP];
		record->vaddr = site->value[SITE_VADDR];
		record->task = site->value[SITE_TASK];
		record->paddr = codec->frame[i];
		if (site->page_shift) {
			site->value[SITE_FRAME] = predict_frame(codec, records, i, site) +
						  unzigzag(codec->frame[i]);
			record->paddr = paddr_of(site->value[SITE_FRAME], record->vaddr);
		}
	}
	return newest == nr_sites;
}

/* Reads @count columns, from byte *@used of the payload on. */
static bool read_columns(struct unpacked *payload, size_t *used, const struct column *columns,
			 const __u8 *masks, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t end = *used + planes_size(masks[i], columns[i].count);

		if (masks[i] >> columns[i].width || !chunk_unpack(payload, end))
			return false;
		planes_join(columns[i].values, columns[i].width, columns[i].count,
			    payload->data + *used, masks[i]);
		*used = end;
	}
	return true;
}

/* Other records keep counts and times where a sample has its addresses. */
static bool has_only_samples(const struct codec *codec, size_t nr_sites)
{
	for (size_t n = 1; n <= nr_sites; n++) {
		if ((__u8)codec->sites[n].value[SITE_KIND] != ADDRTRACE_RECORD_SAMPLE)
			return false;
	}
	return true;
}

/* Makes the addresses come out as zero, without a second form of put_together(). */
static void omit_addresses(struct codec *codec, struct preamble *preamble,
			   enum addrtrace_omission omit)
{
	preamble->masks[FRAME_COLUMN] = 0;
	for (size_t n = 1; n <= preamble->nr_sites; n++) {
		codec->sites[n].page_shift = 0;
		if (omit == ADDRTRACE_OMIT_ADDRESSES)
			codec->sites[n].value[SITE_VADDR] = 0;
	}
	if (omit == ADDRTRACE_OMIT_ADDRESSES)
		preamble->masks[VADDR_COLUMN] = 0;
}

bool codec_decode(struct codec *codec, struct unpacked *payload, enum addrtrace_omission omit,
		  union addrtrace_record *records, size_t count)
{
	struct column columns[NR_COLUMNS];
	struct preamble preamble;
	size_t used = sizeof(preamble);

	if (count > MAX_CHUNK_RECORDS || !chunk_unpack(payload, sizeof(preamble)))
		return false;
	memcpy(&preamble, payload->data, sizeof(preamble));
	if (preamble.nr_sites > count)
		return false;
	list_columns(codec, preamble.nr_sites, count, columns);
	if (!read_columns(payload, &used, columns, preamble.masks, SITE_COLUMNS))
		return false;
	restore_sites(codec, &preamble);
	if (omit && has_only_samples(codec, preamble.nr_sites))
		omit_addresses(codec, &preamble, omit);
	if (!read_columns(payload, &used, columns + SITE_COLUMNS, preamble.masks + SITE_COLUMNS,
			  NR_COLUMNS - SITE_COLUMNS) ||
	    (!omit && used != payload->size))
		return false;
	memset(codec->record_by_page, 0, sizeof(codec->record_by_page));
	return put_together(codec, &preamble, (struct words *)records, count);
}
