// SPDX-License-Identifier: GPL-2.0
/* What the uapi header promises of open(), read() and poll() on /dev/addrtrace/cpuN. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "abi.h"

/* Longer than the module's tick, for what must not happen. */
#define QUIET_MS 250

static union addrtrace_record records[4];

static int read_error(int stream, size_t size)
{
	return error_of(read(stream, records, size));
}

struct follower {
	int stream;
	struct audit audit;
};

static void *follow(void *argument)
{
	struct follower *follower = argument;

	run_on(1);
	if (read_stream(follower->stream, &follower->audit))
		follower->audit.fault = "a blocking read failed";
	return NULL;
}

static void check_before_start(const struct addrtrace_config *config)
{
	int stream = must(open_stream(0, O_NONBLOCK), "cpu0"), control;
	int uncovered = must(open_stream(1, O_RDONLY), "cpu1");
	struct follower follower = { stream };
	pthread_t thread;

	check_error(error_of(open_stream(0, O_RDONLY)), EBUSY, "a stream has one reader");
	check_error(read_error(stream, RECORD), EAGAIN,
		    "before the start there is nothing to read");
	check_error(read_error(stream, RECORD - 1), EINVAL,
		    "but a short buffer is refused already");
	check(!poll_stream(stream, 0), "and poll reports nothing");
	must(fcntl(stream, F_SETFL, 0), "fcntl");
	pthread_create(&thread, NULL, follow, &follower);
	poll(NULL, 0, QUIET_MS);
	control = begin(config);
	check_error(read_error(uncovered, RECORD), ENODATA,
		    "a CPU outside the session has no data");
	check(poll_stream(uncovered, 0) == POLLERR, "and poll says so");
	work_for_samples(control, 3 * ADDRTRACE_MIN_BUFFER / RECORD / 2);
	command(control, ADDRTRACE_CMD_STOP);
	pthread_join(thread, NULL);
	check_audit(&follower.audit, ADDRTRACE_END_STOPPED,
		    "a read that blocks before the start follows the session to its end");
	check(poll_stream(stream, 0) == (POLLIN | POLLHUP), "poll adds POLLHUP at the end");
	check(!read(stream, records, sizeof(records)), "the end of the file stays");
	close(stream);
	close(uncovered);
	stream = must(open_stream(0, O_NONBLOCK), "cpu0");
	check_error(read_error(stream, RECORD), EAGAIN,
		    "the next opener waits for the next session");
	close(stream);
	close(control);
}

static void check_opening(int stream, const struct addrtrace_config *config, struct audit *audit)
{
	const struct addrtrace_start *start = &records[0].start;
	const struct addrtrace_range *range = &records[1].range;

	check_error(read_error(stream, RECORD - 1), EINVAL, "a buffer must hold a record");
	check_error(error_of(read(stream, MAP_FAILED, RECORD)), EFAULT, "and must exist");
	check(read(stream, records, sizeof(records)) == 2 * RECORD,
	      "START and RANGE come in a call of their own");
	check(start->magic == ADDRTRACE_MAGIC && start->version == ADDRTRACE_ABI_VERSION &&
		      start->record_size == RECORD && !start->cpu && !start->reserved &&
		      start->period == config->period && start->target == config->target &&
		      start->flags == config->flags &&
		      start->max_overhead == config->max_overhead &&
		      range->from == config->range_from && range->to == config->range_to,
	      "they give the settings");
	audit_record(audit, &records[0]);
	audit_record(audit, &records[1]);
}

static void ignore(int signal)
{
	(void)signal;
}

/* The timer repeats, in case it first fires before the call. */
static int interrupted_read(int stream)
{
	struct itimerval timer = { { 0, QUIET_MS * 1000 }, { 0, QUIET_MS * 1000 } };
	int error;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	must(fcntl(stream, F_SETFL, 0), "fcntl");
	setitimer(ITIMER_REAL, &timer, NULL);
	error = read_error(stream, RECORD);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	must(fcntl(stream, F_SETFL, O_NONBLOCK), "fcntl");
	return error;
}

static void check_reading(struct addrtrace_config config)
{
	struct audit audit = {};
	int control, stream;

	config.range_from = PAGE;
	config.buffer_size = ADDRTRACE_DEFAULT_BUFFER;
	control = begin(&config);
	work_for_samples(control, 10);
	command(control, ADDRTRACE_CMD_PAUSE);
	stream = must(open_stream(0, O_RDWR | O_NONBLOCK), "cpu0");
	check_opening(stream, &config, &audit);
	check_error(error_of(read(stream, (void *)PAGE, RECORD)), EFAULT,
		    "a bad buffer takes nothing");
	check(read(stream, records, 2 * RECORD - 1) == RECORD, "a read gives whole records");
	audit_record(&audit, records);
	check(read_stream(stream, &audit) == EAGAIN &&
		      (audit.state.halted & ADDRTRACE_HALTED_PAUSED),
	      "a pause is a record, and no end of file");
	check_error(interrupted_read(stream), EINTR, "a read blocks until a signal comes");
	check(!poll_stream(stream, 0), "poll is quiet while there is nothing to read");
	check_error(error_of(write(stream, records, RECORD)), EINVAL, "a stream cannot be written");
	check_error(error_of(lseek(stream, 0, SEEK_SET)), ESPIPE, "nor rewound");
	command(control, ADDRTRACE_CMD_RESUME);
	read_stream(stream, &audit);
	work_for_samples(control, 1);
	check(poll_stream(stream, PATIENCE_MS) == POLLIN, "a few samples are enough to wake poll");
	close(control);
	read_stream(stream, &audit);
	check_audit(&audit, ADDRTRACE_END_OWNER_GONE, "closing the owner ends the stream, whole");
	close(stream);
}

static void check_late_opener(const struct addrtrace_config *config)
{
	int control = begin(config), stream, next;
	struct audit audit = {};

	work_for_samples(control, ADDRTRACE_MIN_BUFFER / RECORD + 100);
	command(control, ADDRTRACE_CMD_STOP);
	stream = must(open_stream(0, O_RDONLY), "cpu0");
	next = begin(config);
	read_stream(stream, &audit);
	check_audit(&audit, ADDRTRACE_END_STOPPED,
		    "who opens after the stop gets it all, even once the next session runs");
	check(audit.lost >= 100, "and learns what the full ring lost");
	close(control);
	close(stream);
	work_for_samples(next, 1);
	close(next);
	stream = must(open_stream(0, O_NONBLOCK), "cpu0");
	check_error(read_error(stream, RECORD), EAGAIN, "unopened streams go with their owner");
	close(stream);
}

static void check_successor(const struct addrtrace_config *config)
{
	int control = begin(config), stream = must(open_stream(0, O_NONBLOCK), "cpu0");
	struct audit audit = {};

	work_for_samples(control, 10);
	read_stream(stream, &audit);
	close(stream);
	work_for_samples(control, 10);
	stream = must(open_stream(0, O_RDONLY), "cpu0");
	check(read(stream, records, sizeof(records)) == RECORD &&
		      !memcmp(records, &audit.start, RECORD),
	      "a second reader gets START again");
	command(control, ADDRTRACE_CMD_STOP);
	read_stream(stream, &audit);
	check_audit(&audit, ADDRTRACE_END_STOPPED, "and goes on where the first left off");
	close(stream);
	close(control);
}

void test_devices(char **arguments)
{
	struct addrtrace_config config = small_config();

	(void)arguments;
	close(begin(&config));
	check_before_start(&config);
	check_reading(config);
	check_late_opener(&config);
	check_successor(&config);
}
