/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites share. Functions that return an error give 0 or a positive errno. */
#ifndef TESTS_ABI_H
#define TESTS_ABI_H

#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../audit.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define CONTROL		  "/dev/addrtrace/control"
#define RECORD		  ADDRTRACE_RECORD_SIZE
#define PAGE		  4096
/* For what must happen. It is long because the host may be busy, and costs nothing otherwise. */
#define PATIENCE_MS 60000

/* tap.c */

bool check(bool passed, const char *name, ...) __attribute__((format(printf, 2, 3)));
bool check_error(int error, int expected, const char *name, ...)
	__attribute__((format(printf, 3, 4)));
void check_audit(const struct audit *audit, enum addrtrace_end end, const char *name);
/* For the set-up of a test: ends the program unless @result is a success. */
long must(long result, const char *what);

static inline int error_of(long result)
{
	return result < 0 ? errno : 0;
}

/* netlink.c */

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[4000];
};

struct answer {
	struct addrtrace_refusal refusal;
	unsigned int replies;
	struct message reply; /* the first */
};

int netlink_open(void);
int netlink_listen(void);
void message_init(struct message *message, __u8 command);
void message_put(struct message *message, __u16 type, const void *data, size_t size);
void message_put_config(struct message *message, const struct addrtrace_config *config);
void message_get_config(const struct message *message, struct addrtrace_config *config);
/* Returns the value of a 32-bit or 64-bit attribute, or all ones if there is none. */
__u64 message_number(const struct message *message, __u16 type);
int netlink_call(int fd, const struct message *request, struct answer *answer);

/* transport.c */

struct transport {
	const char *name;
	int (*open)(void);
	int (*start)(int fd, const struct addrtrace_config *config, struct answer *answer);
	/* ADDRTRACE_CMD_PAUSE, RESUME or STOP */
	int (*command)(int fd, enum addrtrace_cmd command, struct answer *answer);
	int (*status)(int fd, struct addrtrace_status *status);
	/* Of the session's first CPU, which must be CPU 0. */
	int (*books)(int fd, struct addrtrace_books *books);
};

enum {
	BY_IOCTL,
	BY_NETLINK,
	TRANSPORTS
};

extern const struct transport transports[TRANSPORTS];

/* session.c: a small, fast session of this process on CPU 0, and its stream. */

void run_on(int cpu);
struct addrtrace_description describe(void);
struct addrtrace_config small_config(void);
/* Returns the descriptor that owns the session. */
int begin(const struct addrtrace_config *config);
void command(int control, enum addrtrace_cmd what);
struct addrtrace_books books_now(int control);
void work(unsigned int rounds);
/* Until the session has written or lost this many more. */
void work_for_samples(int control, unsigned int samples);
int open_stream(int cpu, int flags);
short poll_stream(int stream, int timeout_ms);
/* Reads until the end of the file or an error, which it returns. */
int read_stream(int stream, struct audit *audit);

/* The suites */

void test_settings(char **arguments);
void test_requests(char **arguments);
void test_devices(char **arguments);
void test_mapping(char **arguments);
void test_guards(char **arguments);
void test_secrecy(char **arguments);
void test_shuffle(char **arguments);
void test_starve(char **arguments);

#endif
