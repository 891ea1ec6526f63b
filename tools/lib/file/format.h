/* SPDX-License-Identifier: GPL-2.0 */
/* The trace file's layout, which docs/file-format.md explains. All of it is little-endian. */
#ifndef ADDRTRACE_FORMAT_H
#define ADDRTRACE_FORMAT_H

#include <glib.h>

#include <addrtrace/trace.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_STATIC_ASSERT(sizeof(union addrtrace_record) == ADDRTRACE_RECORD_SIZE);

#define FILE_MAGIC   0x0a45434152544189ULL /* "\x89ATRACE\n" */
#define FILE_VERSION 2
#define CHUNK_MAGIC  0x4b4e4843 /* "CHNK" */

#define MAX_PAYLOAD	  (4 << 20)
#define MAX_CHUNK_RECORDS 8192
#define MAX_MEMORY_RANGES 65536
#define MAX_STRING	  65535

#define MAX_PIECES (1 << 26) /* chunks of records; the index takes 16 bytes for each */

/*
 * Compression lets a small file ask for any amount of memory and time. A file may therefore unpack
 * to an allowance, and to so much for each of its bytes. Real entries and samples each have a time
 * in nanoseconds, which no compression removes, so recordings stay below these.
 */
#define UNPACKED_ALLOWANCE (128ULL << 20) /* bytes, of everything but records */
#define UNPACKED_PER_BYTE  96
#define RECORDS_ALLOWANCE  (1ULL << 28)
#define RECORDS_PER_BYTE   32
/* The same for the files in an archive. Programs shrink to a third or a fifth. */
#define EMBEDDED_ALLOWANCE (64ULL << 20)
#define EMBEDDED_PER_BYTE  16
#define MAX_EMBEDDED_BYTES (4ULL << 30)
#define MAX_EMBEDDED_FILES 16384
#define MAX_EMBEDDED_NAME  255

/* How many records, of all CPUs together, a reader keeps decoded while it merges them. */
#define MERGE_RECORDS (1 << 20)

/* If it has one, it lies where a sample's does. */
static inline bool record_has_time(const union addrtrace_record *record)
{
	return record->type >= ADDRTRACE_RECORD_START && record->type <= ADDRTRACE_RECORD_WEIGHT &&
	       record->type != ADDRTRACE_RECORD_TOTALS;
}

struct file_header {
	__u64 magic;
	__u32 version;
} __attribute__((packed));

enum chunk_kind {
	CHUNK_MACHINE = 1,
	CHUNK_SIDEBAND,
	CHUNK_RECORDS,
	CHUNK_END,
	CHUNK_FILE,
	CHUNK_CONTENT,
};

enum chunk_compression {
	CHUNK_PLAIN,
	CHUNK_ZSTD,
};

struct chunk_header {
	__u32 magic;
	__u8 kind;
	__u8 compression;
	__u16 cpu; /* of CHUNK_RECORDS */
	__u32 count; /* of records, or of sideband entries */
	__u32 size; /* of the payload */
	__u32 stored_size; /* of the payload as it follows this header */
	__u32 header_sum; /* low half of the XXH3-64 of this header, with this field zero */
	__u64 payload_sum; /* XXH3-64 of the stored payload */
};

#endif
