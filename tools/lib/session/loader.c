// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <libkmod.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "lib/host/processor.h"
#include "lib/session/loader.h"

#define REBUILD \
	"install its headers, then run 'sudo dkms autoinstall' or 'make && sudo make install'"

bool addrtrace_module_is_loaded(void)
{
	return !access(SYSFS_MODULE "/initstate", F_OK);
}

static int fail_to_load(struct addrtrace_error *error, int code, const char *explanation)
{
	struct utsname system;

	uname(&system);
	return addrtrace_fail(error, code, "cannot load the module into Linux %s: %s",
			      system.release, explanation);
}

int module_explain(int code, struct addrtrace_error *error)
{
	switch (code) {
	case EKEYREJECTED:
	case ENOKEY:
		return fail_to_load(
			error, EKEYREJECTED,
			"the module is not signed with a key that it trusts, as Secure Boot demands; enrol DKMS's key with 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot");
	case ENOEXEC:
	case EINVAL:
	case ENOENT: /* a symbol that it needs */
		return fail_to_load(error, ENOEXEC,
				    "the module was built for another kernel; " REBUILD);
	case EPERM:
		return fail_to_load(
			error, EPERM,
			"loading is forbidden here; sign the module if the kernel is locked down, and in a container load it from the host");
	default:
		return addrtrace_fail(error, EIO,
				      "cannot load the module (%s); 'dmesg' may say why",
				      g_strerror(code));
	}
}

/* As modprobe does it, with the options and commands of modprobe.d. */
static int insert(struct kmod_module *module, struct addrtrace_error *error)
{
	const char *path = kmod_module_get_path(module);
	int err;

	if (!path || access(path, F_OK))
		return fail_to_load(error, ENOENT, "the module is not built for it; " REBUILD);
	err = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	if (addrtrace_module_is_loaded())
		return 0;
	if (kmod_module_get_install_commands(module))
		return fail_to_load(
			error, EPERM,
			"an 'install addrtrace' line in modprobe.d ran a command that did not load it; remove that line");
	return module_explain(-err, error);
}

static int find_and_insert(struct addrtrace_error *error)
{
	struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	struct kmod_module *module;
	int err;

	if (!kmod)
		return module_explain(ENOMEM, error);
	kmod_set_log_fn(kmod, NULL, NULL);
	err = kmod_module_new_from_name(kmod, "addrtrace", &module);
	if (err) {
		err = module_explain(-err, error);
	} else {
		err = insert(module, error);
		kmod_module_unref(module);
	}
	kmod_unref(kmod);
	return err;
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
	return find_and_insert(error);
}
