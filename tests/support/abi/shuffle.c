// SPDX-License-Identifier: GPL-2.0
/*
 * abi shuffle SEED STEPS: two threads make random calls on descriptors that they share. The debug
 * kernel is the main judge; here each call must end in one of the ways that it is allowed to.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi.h"

#define THREADS 2
#define STREAMS 2
/* A move of this weight is made so often that it must succeed at times. */
#define COMMON 4
/* Stands for a reply that is wrong, which no call is allowed. */
#define WRONG EBADMSG
#define ANY   (-1)

struct player {
	pthread_t thread;
	int cpu;
	unsigned int seed;
	int netlink;
	void *mapping;
};

/* A closed slot holds /dev/null, so that its number is never another file's. */
static int control, streams[STREAMS], nothing;
static struct addrtrace_config plain;
static unsigned long steps;

static unsigned int below(struct player *player, unsigned int limit)
{
	return rand_r(&player->seed) % limit;
}

static int any_stream(struct player *player)
{
	return streams[below(player, STREAMS)];
}

static const struct transport *any_transport(struct player *player, int *fd)
{
	unsigned int which = below(player, TRANSPORTS);

	*fd = which == BY_IOCTL ? control : player->netlink;
	return &transports[which];
}

static struct addrtrace_config any_config(struct player *player)
{
	struct addrtrace_config config = plain;

	config.event = below(player, 2) ? 0 : below(player, ADDRTRACE_EVENT_COUNT);
	config.period <<= 1 + below(player, 3);
	config.target = ADDRTRACE_TARGET_ALL + below(player, 3);
	config.target_id = config.target == ADDRTRACE_TARGET_ALL ? 0 : getpid();
	config.flags = below(player, 2 * ADDRTRACE_FLAG_PAUSED);
	config.max_overhead = below(player, 30);
	config.buffer_size += below(player, ADDRTRACE_MIN_BUFFER);
	config.range_from = below(player, 2) * PAGE;
	config.cpus[0] = below(player, 1 << STREAMS);
	return config;
}

static int start(struct player *player)
{
	struct addrtrace_config config = any_config(player);
	struct answer answer;
	int fd;
	const struct transport *transport = any_transport(player, &fd);

	return transport->start(fd, &config, &answer);
}

/* A buffer that is legal but large would only take time. */
static int start_garbled(struct player *player)
{
	struct addrtrace_config config = any_config(player);
	__u8 *byte = (__u8 *)&config + below(player, (void *)&config.cpus[1] - (void *)&config);
	struct answer answer;
	int fd, error;
	const struct transport *transport = any_transport(player, &fd);

	*byte = below(player, 256);
	if (config.buffer_size <= ADDRTRACE_MAX_BUFFER)
		config.buffer_size %= ADDRTRACE_DEFAULT_BUFFER;
	error = transport->start(fd, &config, &answer);
	return !error == !*answer.refusal.message ? error : WRONG;
}

static int give_command(struct player *player, enum addrtrace_cmd what)
{
	struct answer answer;
	int fd;
	const struct transport *transport = any_transport(player, &fd);

	return transport->command(fd, what, &answer);
}

static int pause_or_resume(struct player *player)
{
	return give_command(player, below(player, 3) ? ADDRTRACE_CMD_RESUME : ADDRTRACE_CMD_PAUSE);
}

static int stop(struct player *player)
{
	return give_command(player, ADDRTRACE_CMD_STOP);
}

static int ask_status(struct player *player)
{
	struct addrtrace_status status;
	struct addrtrace_books books;
	int fd, error;
	const struct transport *transport = any_transport(player, &fd);

	error = transport->status(fd, &status) ?: transport->books(fd, &books);
	if (error)
		return error;
	return books_balance(&books) && status.state <= ADDRTRACE_SESSION_ENDED ? 0 : WRONG;
}

static int replace(int slot, int fd)
{
	if (fd < 0)
		return errno;
	must(dup2(fd, slot), "dup2");
	return close(fd);
}

static int reopen_control(struct player *player)
{
	(void)player;
	return replace(control, open(CONTROL, O_RDONLY));
}

static int open_any_stream(struct player *player)
{
	int cpu = below(player, STREAMS);

	return replace(streams[cpu], open_stream(cpu, O_NONBLOCK));
}

static int close_stream(struct player *player)
{
	return replace(any_stream(player), dup(nothing));
}

static bool is_a_record(const union addrtrace_record *record)
{
	if (record->type == ADDRTRACE_RECORD_TOTALS)
		return books_balance(&record->totals.books);
	return record->type && record->type <= ADDRTRACE_RECORD_WEIGHT && record->sample.time;
}

static int read_some(struct player *player)
{
	union addrtrace_record records[200];
	int stream = any_stream(player);
	ssize_t bytes = read(stream, records, below(player, sizeof(records)));

	for (ssize_t i = 0; i < bytes / RECORD; i++)
		if (!is_a_record(&records[i]))
			return WRONG;
	if (bytes <= 0)
		return bytes ? errno : ENODATA;
	return bytes % RECORD ? WRONG : 0;
}

/* Each mapping lasts until the thread's next try, so that some outlive descriptor and session. */
static int map(struct player *player)
{
	int stream = any_stream(player);
	void *old = player->mapping;

	if (old) {
		(void)*(volatile char *)(old + below(player, PAGE));
		player->mapping = NULL;
		return munmap(old, PAGE);
	}
	old = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, stream, below(player, 16) * PAGE);
	if (old == MAP_FAILED)
		return errno;
	player->mapping = old;
	return 0;
}

static int advance(struct player *player)
{
	struct addrtrace_window window = { below(player, 2) ? 0 : below(player, 20) };

	if (ioctl(any_stream(player), ADDRTRACE_IOC_ADVANCE, &window))
		return errno;
	return window.head - window.tail <= window.capacity ? 0 : WRONG;
}

static int poll_briefly(struct player *player)
{
	int stream = any_stream(player);

	poll_stream(stream, below(player, 5));
	return 0;
}

static int touch_memory(struct player *player)
{
	work(below(player, 20000));
	return 0;
}

static int send_noise(struct player *player)
{
	struct message request;
	struct answer answer;
	__u8 noise[12];

	message_init(&request, below(player, ADDRTRACE_CMD_NOTIFY + 2));
	for (int left = below(player, 4); left; left--) {
		__u16 type = below(player, ADDRTRACE_ATTR_COUNT + 1);

		for (size_t i = 0; i < sizeof(noise); i++)
			noise[i] = below(player, 256);
		message_put(&request, type, noise, below(player, sizeof(noise)));
	}
	return netlink_call(player->netlink, &request, &answer);
}

static struct move {
	const char *name;
	int (*make)(struct player *player);
	unsigned int weight;
	int errors[6];
	atomic_uint successes;
	atomic_uint faults;
} moves[] = {
	{ "start", start, 4, { EBUSY, EINVAL, EOPNOTSUPP } },
	{ "garbled start", start_garbled, 2, { ANY } },
	{ "pause and resume", pause_or_resume, 4, { ENOENT } },
	{ "stop", stop, 1, { ENOENT } },
	{ "status", ask_status, 4, { ENODATA } },
	{ "reopening the control", reopen_control, 1 },
	{ "open", open_any_stream, 8, { EBUSY } },
	{ "close", close_stream, 3 },
	{ "read", read_some, 12, { EAGAIN, ENODATA, EINVAL } },
	{ "mmap", map, 6, { EAGAIN, ENODATA, ENXIO, ENODEV } },
	{ "advance", advance, 6, { EAGAIN, ENODATA, EINVAL, ENOTTY } },
	{ "poll", poll_briefly, 3 },
	{ "work", touch_memory, 6 },
	{ "netlink noise", send_noise, 3, { ANY } },
};

static bool is_allowed(const struct move *move, int error)
{
	for (size_t i = 0; i < ARRAY_SIZE(move->errors); i++)
		if (error == move->errors[i] || (move->errors[i] == ANY && error != WRONG))
			return true;
	return false;
}

static struct move *any_move(struct player *player)
{
	const unsigned int heaviest = 12;

	for (;;) {
		struct move *move = &moves[below(player, ARRAY_SIZE(moves))];

		if (below(player, heaviest) < move->weight)
			return move;
	}
}

static void *play(void *argument)
{
	struct player *player = argument;

	run_on(player->cpu);
	for (unsigned long step = 0; step < steps; step++) {
		struct move *move = any_move(player);
		int error = move->make(player);

		move->successes += !error;
		if (!is_allowed(move, error) && !move->faults++)
			printf("# step %lu of thread %d, %s: %s\n", step, player->cpu, move->name,
			       strerrorname_np(error));
	}
	if (player->mapping)
		munmap(player->mapping, PAGE);
	return NULL;
}

static void check_still_works(void)
{
	struct audit audit = {};
	struct answer answer;
	int stream;

	transports[BY_IOCTL].command(control, ADDRTRACE_CMD_STOP, &answer);
	for (int i = 0; i < STREAMS; i++)
		close(streams[i]);
	close(control);
	control = begin(&plain);
	stream = must(open_stream(0, O_RDONLY), "cpu0");
	work_for_samples(control, 10);
	close(control);
	read_stream(stream, &audit);
	check_audit(&audit, ADDRTRACE_END_OWNER_GONE, "a plain session works afterwards");
}

void test_shuffle(char **arguments)
{
	struct player players[THREADS];

	steps = strtoul(arguments[1], NULL, 0);
	plain = small_config();
	nothing = must(open("/dev/null", O_RDONLY), "/dev/null");
	control = transports[BY_IOCTL].open();
	for (int i = 0; i < STREAMS; i++)
		streams[i] = dup(nothing);
	for (int i = 0; i < THREADS; i++) {
		players[i] = (struct player){ .cpu = i,
					      .seed = strtoul(arguments[0], NULL, 0) * THREADS + i,
					      .netlink = netlink_open() };
		pthread_create(&players[i].thread, NULL, play, &players[i]);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(players[i].thread, NULL);
	for (const struct move *move = moves; move < moves + ARRAY_SIZE(moves); move++)
		check(!move->faults && (move->successes || move->weight < COMMON),
		      "seed %s: %s ends as it may, %u times well", arguments[0], move->name,
		      move->successes);
	check_still_works();
}
