// SPDX-License-Identifier: GPL-2.0
#include <linux/cdev.h>
#include <linux/device.h>
#include <linux/module.h>

#include "control/device.h"
#include "control/ioctl.h"
#include "stream/reader.h"

/* A CPU's minor is its number. */
#define CONTROL_MINOR nr_cpu_ids
#define MINORS	      (CONTROL_MINOR + 1)

static struct class class = { .name = KBUILD_MODNAME };
static struct cpumask cpus;
static int major;

/* The CPUs that have a node: those that were present, online or not, when we were loaded. */
const struct cpumask *at_device_cpus(void)
{
	return &cpus;
}

static int open_by_minor(struct inode *inode, struct file *file)
{
	const struct file_operations *operations = iminor(inode) == CONTROL_MINOR ?
							   &at_ioctl_operations :
							   &at_reader_operations;

	replace_fops(file, fops_get(operations));
	return file->f_op->open(inode, file);
}

static const struct file_operations any_node_operations = {
	.owner = THIS_MODULE,
	.open = open_by_minor,
};

/* The tool takes the control node as the sign that all are there, so it comes last. */
static int __init create_nodes(void)
{
	struct device *node;
	unsigned int cpu;

	for_each_cpu(cpu, &cpus) {
		node = device_create(&class, NULL, MKDEV(major, cpu), NULL, "addrtrace/cpu%u", cpu);
		if (IS_ERR(node))
			return PTR_ERR(node);
	}
	node = device_create(&class, NULL, MKDEV(major, CONTROL_MINOR), NULL, "addrtrace/control");
	return PTR_ERR_OR_ZERO(node);
}

static void destroy_nodes(void)
{
	unsigned int minor;

	for (minor = 0; minor < MINORS; minor++)
		device_destroy(&class, MKDEV(major, minor));
}

int __init at_device_nodes_init(void)
{
	int error;

	cpumask_copy(&cpus, cpu_present_mask);
	major = __register_chrdev(0, 0, MINORS, KBUILD_MODNAME, &any_node_operations);
	if (major < 0)
		return major;
	error = class_register(&class);
	if (error)
		goto unregister_chrdev;
	error = create_nodes();
	if (error)
		goto destroy_nodes;
	return 0;

destroy_nodes:
	destroy_nodes();
	class_unregister(&class);
unregister_chrdev:
	__unregister_chrdev(major, 0, MINORS, KBUILD_MODNAME);
	return error;
}

void at_device_nodes_exit(void)
{
	destroy_nodes();
	class_unregister(&class);
	__unregister_chrdev(major, 0, MINORS, KBUILD_MODNAME);
}
