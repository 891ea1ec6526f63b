// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/session/loader.h"
#include "lib/host/processor.h"
#include "base/sysfs.h"

#define UNSIGNED                                                                             \
	"the module is not signed with a key that it trusts, as Secure Boot demands; enrol " \
	"DKMS's key with 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot"
#define REBUILD \
	"install its headers, then run 'sudo dkms autoinstall' or 'make && sudo make install'"
#define STALE "the module was built for another kernel; " REBUILD

/* modprobe exits with 1 whatever the cause, so its words are all there is to go by. */
static const struct {
	const char *words;
	int code;
	const char *explanation;
} failures[] = {
	{ "not found", ENOENT, "the module is not built for it; " REBUILD },
	{ "Key was rejected", EKEYREJECTED, UNSIGNED },
	{ "Required key not available", EKEYREJECTED, UNSIGNED },
	{ "Exec format error", ENOEXEC, STALE },
	{ "Invalid argument", ENOEXEC, STALE },
	{ "Unknown symbol", ENOEXEC, STALE },
	{ "Operation not permitted", EPERM,
	  "loading is forbidden here; sign the module if the kernel is locked down, and in a "
	  "container load it from the host" },
};

bool addrtrace_module_is_loaded(void)
{
	return !access(SYSFS_MODULE "/initstate", F_OK);
}

int module_explain(const char *complaint, struct addrtrace_error *error)
{
	struct utsname system;

	uname(&system);
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		if (strstr(complaint, failures[i].words))
			return addrtrace_fail(error, failures[i].code,
					      "cannot load the module into Linux %s: %s",
					      system.release, failures[i].explanation);
	}
	return addrtrace_fail(error, EIO, "cannot load the module (%s); 'dmesg' may say why",
			      complaint);
}

/* Not by PATH: this runs as root, and many a PATH lacks sbin. */
static int run_modprobe(struct addrtrace_error *error)
{
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
	static const char *const arguments[] = { "/sbin/modprobe", "addrtrace", NULL };
	g_autofree char *complaint = NULL;
	g_autoptr(GError) failure = NULL;

	if (!g_spawn_sync(NULL, (char **)arguments, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
			  NULL, NULL, &complaint, NULL, &failure))
		return addrtrace_fail(
			error, ENOENT,
			"cannot load the module: %s; install kmod, and in a container "
			"load it from the host",
			failure->message);
	return addrtrace_module_is_loaded() ? 0 : module_explain(g_strstrip(complaint), error);
}

int module_load(struct addrtrace_error *error)
{
	enum addrtrace_verdict verdict = processor_verdict();

	if (verdict != ADDRTRACE_VERDICT_OK)
		return addrtrace_fail(error, EOPNOTSUPP, "%s", addrtrace_verdict_message(verdict));
	if (geteuid())
		return addrtrace_fail(error, EPERM,
				      "the module is not loaded, and only root can load it: "
				      "use sudo, or first run 'sudo modprobe addrtrace'");
	return run_modprobe(error);
}
