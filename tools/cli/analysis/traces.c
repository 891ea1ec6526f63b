// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/driver.h"
#include "base/enums.h"
#include "cli/analysis/traces.h"
#include "cli/rights.h"

#define PROGRESS_DELAY	  (500 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
#define CLEAR_LINE	  "\r\033[K"

static struct filter filter;
static struct driver_options chosen;

static const char *parse_list(const char *text, value_parser *parse_item, void *target)
{
	g_auto(GStrv) items = g_strsplit_set(text, ", ", -1);
	bool any = false;

	for (char **item = items; *item; item++) {
		const char *problem = **item ? parse_item(*item, target) : NULL;

		if (problem)
			return problem;
		any |= **item != '\0';
	}
	return any ? NULL : "it must not be empty";
}

static const char *parse_id(const char *text, void *target)
{
	GArray **ids = target;
	guint64 value;
	__u32 id;

	/* Not parse_pid(): 0 is in traces too, for the idle task. */
	if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &value, NULL))
		return "expected ids such as 1234,1240; 'addrtrace report --by thread' lists them";
	if (!*ids)
		*ids = g_array_new(FALSE, FALSE, sizeof(id));
	id = value;
	g_array_append_val(*ids, id);
	return NULL;
}

static const char *parse_ids(const char *text, void *target)
{
	return parse_list(text, parse_id, target);
}

static const char *parse_some_cpus(const char *text, void *target)
{
	filter.some_cpus = true;
	return parse_cpus(text, target);
}

static const char *parse_op(const char *text, void *target)
{
	g_autofree char *word = g_ascii_strdown(text, -1);
	const char *problem;
	unsigned int op;

	/* The events are called "loads" and "stores". */
	if (g_str_has_suffix(word, "s"))
		word[strlen(word) - 1] = '\0';
	problem = parse_choice(word, addrtrace_op_name, &op);
	if (!problem)
		filter_add_op(target, op);
	return problem;
}

static const char *parse_ops(const char *text, void *target)
{
	return parse_list(text, parse_op, target);
}

static const char *parse_level(const char *text, void *target)
{
	unsigned int level;
	const char *problem = parse_choice(text, addrtrace_level_name, &level);

	if (!problem)
		filter_add_level(target, level);
	return problem;
}

static const char *parse_levels(const char *text, void *target)
{
	return parse_list(text, parse_level, target);
}

static const char *parse_ends(const char *from, const char *to, value_parser *parse_end,
			      struct interval *interval)
{
	const char *problem = NULL;

	if (interval->given)
		return "only one can be given";
	*interval = (struct interval){ 0, G_MAXUINT64, true };
	if (*from || !*to)
		problem = parse_end(from, &interval->from);
	if (*to && !problem)
		problem = parse_end(to, &interval->to);
	return problem || interval->from <= interval->to ? problem : "it ends before it begins";
}

static const char *parse_time(const char *text, void *target)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);
	g_autofree char *from = NULL;
	const char *digits = "0123456789.", *unit = "";

	if (g_strv_length(ends) != 2)
		return "expected FROM-TO, FROM- or -TO since the start, such as 1s-2.5s";
	g_strstrip(ends[0]);
	g_strstrip(ends[1]);
	/* In "100-200ms" the unit is that of both. */
	if (*ends[0] && !ends[0][strspn(ends[0], digits)])
		unit = ends[1] + strspn(ends[1], digits);
	from = g_strconcat(ends[0], unit, NULL);
	return parse_ends(from, ends[1], parse_duration, target);
}

static const char *parse_latency(const char *text, void *target)
{
	g_autofree char *from = g_strstrip(g_strdup(text));
	char *to = strchrnul(from, '-');

	if (*to)
		*to++ = '\0';
	return parse_ends(from, to, parse_count, target);
}

static const char *parse_addresses(const char *text, void *target)
{
	struct interval *interval = target;
	struct address_range range = {};
	const char *problem = interval->given ? "only one can be given" : parse_range(text, &range);

	*interval = (struct interval){ range.from, range.to - 1, range.from || range.to };
	return problem;
}

const struct cli_option filter_options[] = {
	{ "pid", 'p', "PIDS", parse_ids, &filter.pids, "Only these processes" },
	{ "tid", 't', "TIDS", parse_ids, &filter.tids, "Only these threads" },
	{ "cpu", 'C', "CPUS", parse_some_cpus, &filter.cpus, "Only these CPUs, such as 0-3,8" },
	{ "time", 0, "FROM-TO", parse_time, &filter.time,
	  "Only this time since the start, such as 1s-2.5s; either end may be left out" },
	{ "range", 0, "FROM-TO", parse_addresses, &filter.vaddr,
	  "Only these virtual data addresses; also FROM+SIZE" },
	{ "op", 0, "OPS", parse_ops, &filter, "Only these accesses; rmw is both a load and a store",
	  addrtrace_op_name },
	{ "level", 0, "LEVELS", parse_levels, &filter,
	  "Only accesses served from here; a miss includes the levels beyond it",
	  addrtrace_level_name },
	{ "latency", 0, "MIN[-MAX]", parse_latency, &filter.latency,
	  "Only accesses that took this many cycles" },
	{},
};

static const char *parse_root(const char *text, void *target)
{
	if (!g_file_test(text, G_FILE_TEST_IS_DIR))
		return "is not a directory";
	return parse_text(text, target);
}

const struct cli_option root_options[] = {
	{ "root", 0, "DIR", parse_root, &chosen.root,
	  "Look for the traced programs and libraries under DIR" },
	{},
};

static const char *parse_threads(const char *text, void *target)
{
	const char *problem = parse_positive32(text, target);

	if (!problem && *(__u32 *)target > DRIVER_MAX_THREADS)
		return complaint("the most is %d", DRIVER_MAX_THREADS);
	return problem;
}

const struct cli_option thread_options[] = {
	{ "threads", 0, "N", parse_threads, &chosen.threads,
	  "Read on N threads; by default a large trace gets one for each CPU" },
	{},
};

static void show_progress(__u64 done, __u64 total)
{
	static gint64 next;
	static bool shown;
	gint64 now = g_get_monotonic_time();

	if (done >= total) {
		fputs(shown ? CLEAR_LINE : "", stderr);
		shown = false;
		next = 0;
	} else if (!next) {
		next = now + PROGRESS_DELAY;
	} else if (now >= next) {
		fprintf(stderr, CLEAR_LINE "Reading the trace: %.0f%%", 100.0 * done / total);
		shown = true;
		next = now + PROGRESS_INTERVAL;
	}
}

void stream_to_stdout(struct input *input)
{
	struct stat status;

	/* What goes down a pipe may come out on the same terminal, from a pager. */
	if (fstat(STDOUT_FILENO, &status) || S_ISFIFO(status.st_mode) || isatty(STDOUT_FILENO))
		input->progress = NULL;
}

static void note_interrupt(int signal G_GNUC_UNUSED)
{
}

/*
 * In "addrtrace record -o - | addrtrace dump -", Ctrl-C reaches both. It is meant for the recorder,
 * and everything recorded would go with us; so only a second one ends the wait.
 */
static void open_patiently(struct input *input, const char *const *paths, size_t count)
{
	struct sigaction once = { .sa_handler = note_interrupt,
				  .sa_flags = SA_RESETHAND | SA_RESTART };
	struct addrtrace_error error;
	struct sigaction before;
	struct stat status;
	bool piped = !strcmp(*paths, "-") && !fstat(STDIN_FILENO, &status) &&
		     S_ISFIFO(status.st_mode);

	sigaction(SIGINT, piped ? &once : NULL, &before);
	if (input_open(input, paths, count, &filter, &error))
		die_error(&error);
	sigaction(SIGINT, &before, NULL);
}

void open_input(struct input *input, int argc, char **argv)
{
	static const char *const fallback[] = { DEFAULT_TRACE };

	if (!argc && access(DEFAULT_TRACE, F_OK))
		die("there is no " DEFAULT_TRACE " here: name a trace, or - for standard input");
	open_patiently(input, argc ? (const char *const *)argv : fallback, MAX(argc, 1));
	if (isatty(STDERR_FILENO))
		input->progress = show_progress;
}

void require_fields(const struct input *input, __u32 fields, const char *purpose)
{
	struct addrtrace_error error;

	if (input_require(input, fields, purpose, &error))
		die_error(&error);
}

static void explain_silence(const struct input *input, bool damaged)
{
	if (input_samples(input))
		cli_warn("none of the %llu samples in %s passes the filters", input_samples(input),
			 input->name);
	else if (damaged)
		cli_warn("%s holds no samples that can be read", input->name);
	else
		cli_warn(
			"%s holds no samples: record for longer, with a shorter period (-c), or with a commoner event (-e)",
			input->name);
}

int close_input(struct input *input)
{
	const char *problem;
	size_t count;

	/* So that these come last where both go to one place. A failure stays for main() to see. */
	fflush(stdout);
	for (count = 0; (problem = addrtrace_trace_problem(input->trace, count)); count++)
		cli_warn("%s", problem);
	if (input->undecided)
		cli_warn(
			"%llu samples were left out because the hardware said too little of them for --op or --level; 'addrtrace report --by level' shows what it said",
			input->undecided);
	if (!input->any_sample)
		explain_silence(input, count);
	input_close(input);
	return count ? EXIT_DAMAGED : EXIT_SUCCESS;
}

void open_driver(struct driver *driver, struct input *input, bool as_recorded)
{
	/* A heap for each thread reserves 64 MiB, which "ulimit -v" counts, and is of no use. */
	mallopt(M_ARENA_MAX, 1);
	driver_init(driver, input,
		    (struct driver_options){ chosen.root, chosen.threads, as_recorded });
}

void run_views(struct driver *driver, struct view *const *views, size_t nr_views)
{
	struct addrtrace_error error;

	if (driver_run(driver, views, nr_views, &error))
		die_error(&error);
}

void close_driver(struct driver *driver)
{
	g_autoptr(GArray) problems = driver->names ? names_problems(driver->names) : NULL;

	fflush(stdout);
	for (guint i = 0; problems && i < problems->len; i++) {
		struct names_problem problem = g_array_index(problems, struct names_problem, i);

		cli_warn("%s%s", problem.message, rights_advice(problem.code));
	}
	driver_clear(driver);
}
