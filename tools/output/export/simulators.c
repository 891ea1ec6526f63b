// SPDX-License-Identifier: GPL-2.0
/* The address traces that cache and memory simulators read. */
#include "output/export/export.h"

struct reference {
	__u64 address;
	__u64 time; /* nanoseconds since the first */
	unsigned int size;
	bool store;
};

/* Dinero IV's extended din, in which the size is hexadecimal too. */
char *put_dinero(char *at, const struct reference *reference)
{
	*at++ = reference->store ? 'w' : 'r';
	at = put_hex(put_text(at, " "), reference->address, 1);
	return put_hex(put_text(at, " "), reference->size, 1);
}

char *put_ramulator(char *at, const struct reference *reference)
{
	return mempcpy(put_address(at, reference->address), reference->store ? " W" : " R", 2);
}

/* Ramulator 2 reads a signed number, and aborts on a kernel address that still has bit 63. */
char *put_ramulator2(char *at, const struct reference *reference)
{
	return put_address(mempcpy(at, reference->store ? "ST " : "LD ", 3),
			   reference->address & G_MAXINT64);
}

/* DRAMsim3 takes any word that it does not know, "W" included, for a read. */
char *put_dramsim3(char *at, const struct reference *reference)
{
	static const struct word ops[] = { { " READ ", 6 }, { " WRITE ", 7 } };

	at = put_word(put_address(at, reference->address), &ops[reference->store]);
	return put_decimal(at, reference->time);
}

char *put_lackey(char *at, const struct reference *reference)
{
	at = mempcpy(at, reference->store ? " S " : " L ", 3);
	return put_decimal(put_text(put_hex(at, reference->address, 8), ","), reference->size);
}

static void write_sample(const struct exporter *export, const struct addrtrace_sample *sample,
			 __u64 first_time)
{
	struct reference reference = {
		.address = export->physical ? sample->paddr : sample->vaddr,
		.time = sample->time - first_time,
		/* One byte cannot reach into a line that the access did not touch. */
		.size = sample->size ?: 1,
		.store = (sample->flags & OP_MASK) == ADDRTRACE_SAMPLE_STORE,
	};
	char *line = sink_reserve(export->sink);
	char *at = put_text(export->format->put_reference(line, &reference), "\n");

	/* Only lackey has a letter for a read-modify-write. */
	if ((sample->flags & OP_MASK) == OP_MASK && export->format->put_reference == put_lackey) {
		line[1] = 'M';
	} else if ((sample->flags & OP_MASK) == OP_MASK) {
		reference.store = true;
		at = put_text(export->format->put_reference(at, &reference), "\n");
	}
	sink_commit(export->sink, at);
}

void export_accesses(struct exporter *export)
{
	__u64 first_time = 0;
	enum addrtrace_omission omit = export->physical ? ADDRTRACE_OMIT_NOTHING :
							  ADDRTRACE_OMIT_PADDR;
	struct addrtrace_batch batch;

	input_start(export->input, ADDRTRACE_ORDER_TIME, omit);
	while (export_next(export, &batch)) {
		for (size_t i = 0; i < batch.count; i++) {
			const struct addrtrace_sample *sample = &batch.records[i].sample;

			if (sample->type != ADDRTRACE_RECORD_SAMPLE) {
				input_note(export->input, batch.cpus[i], &batch.records[i]);
				continue;
			}
			if (sample->flags & ADDRTRACE_SAMPLE_DETAIL && !export->input->by_detail)
				continue;
			if (export->physical && !(sample->flags & ADDRTRACE_SAMPLE_HAS_PADDR)) {
				export->nr_without_paddr++;
				continue;
			}
			if (!export->nr_written++)
				first_time = sample->time;
			export->nr_without_op += !(sample->flags & OP_MASK);
			write_sample(export, sample, first_time);
		}
	}
}
