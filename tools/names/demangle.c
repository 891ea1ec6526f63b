// SPDX-License-Identifier: GPL-2.0
/*
 * A mangled name refers back to its own parts, so a few hundred bytes can stand for gigabytes, and
 * libiberty can also spend years on one without putting out a byte. It is therefore stopped at a
 * length and by a timer. Its callback interface allocates nothing and takes no lock, so it is safe
 * to jump out of, even from a signal handler.
 */
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "names/image.h"
#include "names/spelling.h"

/* libiberty would otherwise declare basename() in conflict with the C library. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#define MAX_NAME 65536
/* Of CPU time. A real name takes some microseconds. */
#define MAX_NANOSECONDS 50000000
#define OPTIONS		(DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)

struct demangling {
	sigjmp_buf give_up;
	size_t length;
	char text[MAX_NAME];
};

static void append(const char *text, size_t length, void *context)
{
	struct demangling *demangling = context;

	if (length > MAX_NAME - demangling->length)
		siglongjmp(demangling->give_up, 1);
	memcpy(demangling->text + demangling->length, text, length);
	demangling->length += length;
}

static void time_out(int number G_GNUC_UNUSED, siginfo_t *info, void *context G_GNUC_UNUSED)
{
	if (info->si_code == SI_TIMER)
		siglongjmp(((struct demangling *)info->si_value.sival_ptr)->give_up, 1);
}

static bool make_timer(timer_t *timer, struct demangling *demangling)
{
	struct sigaction action = { .sa_sigaction = time_out, .sa_flags = SA_SIGINFO };
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = SIGVTALRM,
		.sigev_value.sival_ptr = demangling,
		._sigev_un._tid = gettid(),
	};
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGVTALRM);
	return !sigaction(SIGVTALRM, &action, NULL) && !pthread_sigmask(SIG_UNBLOCK, &set, NULL) &&
	       !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, timer);
}

/* Rust's older names are valid as C++ too, so Rust has the first try. */
static bool demangle(struct demangling *demangling, const char *name)
{
	demangling->length = 0;
	if (rust_demangle_callback(name, OPTIONS, append, demangling))
		return true;
	demangling->length = 0;
	return cplus_demangle_v3_callback(name, OPTIONS, append, demangling);
}

static bool demangle_in_time(struct demangling *demangling, const char *name, timer_t timer)
{
	bool done;

	if (sigsetjmp(demangling->give_up, 1))
		return false;
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = MAX_NANOSECONDS }, NULL);
	done = demangle(demangling, name);
	timer_settime(timer, 0, &(struct itimerspec){}, NULL);
	return done;
}

static bool is_mangled(const char *name)
{
	return name[0] == '_' && g_ascii_isupper(name[1]);
}

/* Returns NULL if it cannot. */
static char *demangled(const char *name)
{
	g_autofree char *whole = NULL;
	struct demangling demangling;
	timer_t timer;
	bool done;

	if (!is_mangled(name) || !make_timer(&timer, &demangling))
		return NULL;
	done = demangle_in_time(&demangling, name, timer);
	timer_delete(timer);
	if (!done)
		return NULL;
	whole = g_strndup(demangling.text, demangling.length);
	return name_tidy(whole);
}

/* gfortran's names for a main program and for what a module holds. It returns NULL for others. */
static char *from_fortran(const char *name)
{
	const char *member = g_str_has_prefix(name, "__") ? strstr(name + 2, "_MOD_") : NULL;

	if (!strcmp(name, "MAIN__"))
		return g_strdup("main program");
	if (!member || !g_ascii_islower(name[2]))
		return NULL;
	return g_strdup_printf("%.*s::%s", (int)(member - name - 2), name + 2,
			       member + strlen("_MOD_"));
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, G_CSET_DIGITS)];
}

/*
 * Go's names have dots and numbers of their own, as in "main.init.0". So a number goes only with
 * one of these words, or where it is all that follows the name, as for a static local in C.
 */
static void cut_suffixes(char *name)
{
	static const char *const words[] = { "constprop", "isra",	"part",	       "cold",
					     "lto_priv",  "llvm",	"localalias",  "_omp_fn",
					     "__uniq",	  "argprom",	"specialized", "__part",
					     "argelim",	  "_omp_cpyfn", NULL };
	char *end = name + strlen(name), *dot;
	g_autofree char *rest = g_strdup(name);

	while ((dot = memrchr(rest, '.', end - name)) && dot != rest) {
		bool number = is_number(dot + 1);

		if (!number && !g_strv_contains(words, dot + 1))
			break;
		*dot = '\0';
		end = name + (dot - rest);
		if (!number || is_mangled(name) || !memrchr(rest, '.', dot - rest))
			*end = '\0';
	}
}

char *symbol_stem(const struct symbol *symbol)
{
	char *name = g_strndup(symbol->name, strnlen(symbol->name, MAX_NAME));

	if (symbol->verbatim)
		return name;
	/* A version, as in "stdout@GLIBC_2.2.5", is no part of the name. */
	*strchrnul(name, '@') = '\0';
	cut_suffixes(name);
	return name;
}

char *symbol_name(const struct symbol *symbol)
{
	g_autofree char *stem = symbol_stem(symbol);

	if (symbol->verbatim)
		return g_steal_pointer(&stem);
	return demangled(stem) ?: from_fortran(stem) ?: g_steal_pointer(&stem);
}
