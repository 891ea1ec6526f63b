// SPDX-License-Identifier: GPL-2.0
#include "names/compressed.h"

#include <glib.h>
#include <lzma.h>
#include <string.h>

/* "xz -9" needs 65 MiB to decompress. */
#define MAX_XZ_MEMORY (128ULL << 20)

static __u64 stated_size(Elf_Scn *section)
{
	/* The older way, of the .zdebug sections. */
	struct {
		char magic[4];
		__be64 size;
	} __attribute__((packed)) prefix;
	const Elf_Data *data;
	GElf_Chdr compression;
	GElf_Shdr header;

	if (gelf_getchdr(section, &compression))
		return compression.ch_size;
	if (!gelf_getshdr(section, &header) || header.sh_flags & SHF_ALLOC)
		return 0;
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf || data->d_size < sizeof(prefix))
		return 0;
	memcpy(&prefix, data->d_buf, sizeof(prefix));
	return memcmp(prefix.magic, "ZLIB", sizeof(prefix.magic)) ? 0 :
								    GUINT64_FROM_BE(prefix.size);
}

__u64 compressed_sections_size(Elf *elf, __u64 limit)
{
	Elf_Scn *section = NULL;
	__u64 sum = 0;

	while (sum <= limit && (section = elf_nextscn(elf, section))) {
		__u64 size = stated_size(section);

		sum += MIN(size, limit + 1);
	}
	return sum;
}

bool xz_section_exceeds(Elf_Scn *section, __u64 *limit)
{
	const Elf_Data *data = elf_rawdata(section, NULL);
	lzma_stream stream = LZMA_STREAM_INIT;
	__u8 discarded[16384];
	lzma_ret status;
	__u64 size;

	if (!data)
		return false;
	stream.next_in = data->d_buf;
	stream.avail_in = data->d_size;
	status = lzma_auto_decoder(&stream, MAX_XZ_MEMORY, 0);
	while (status == LZMA_OK && stream.total_out <= *limit) {
		stream.next_out = discarded;
		stream.avail_out = sizeof(discarded);
		status = lzma_code(&stream, LZMA_FINISH);
	}
	size = stream.total_in + stream.total_out;
	lzma_end(&stream);
	if (size > *limit || status == LZMA_MEMLIMIT_ERROR)
		return true;
	*limit -= size;
	return false;
}
