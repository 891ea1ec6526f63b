/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/addrtrace/cpuN. The uapi header says how it behaves. */
#ifndef ADDRTRACE_READER_H
#define ADDRTRACE_READER_H

#include <linux/fs.h>

#include "stream.h"

extern const struct file_operations reader_operations;

void reader_init(void);
wait_queue_head_t *reader_wait_queue(unsigned int cpu);
void reader_offer_stream(unsigned int cpu, struct stream *stream);
void reader_set_running(bool running);
void reader_withdraw_streams(void);

#endif
