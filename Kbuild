# SPDX-License-Identifier: GPL-2.0
obj-m := addrtrace.o

addrtrace-y := $(addprefix module/, main.o \
	$(addprefix control/, config.o device.o ioctl.o netlink.o power.o probe.o session.o) \
	$(addprefix sampling/, budget.o collect.o cpus.o filter.o hooks.o remaps.o sampler.o \
		target.o throttle.o) \
	$(addprefix stream/, endpoint.o reader.o ring.o stream.o) \
	$(addprefix pmu/, lease.o pagewalk.o) \
	$(addprefix pmu/amd/, ibs.o plan.o unit.o) \
	$(addprefix pmu/intel/, counters.o interval.o pebs.o plan.o records.o unit.o) \
	$(addprefix shared/, amd-cores.o amd-identify.o identify.o intel-cores.o intel-identify.o))

ccflags-y := -I$(src)/uapi -I$(src)/module
