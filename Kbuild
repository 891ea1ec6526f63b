# SPDX-License-Identifier: GPL-2.0
obj-m := addrtrace.o

addrtrace-y := $(addprefix module/, \
	main.o device.o ioctl.o netlink.o reader.o port.o \
	session.o config.o probe.o identify.o power.o \
	cpus.o hooks.o remaps.o attach.o sampler.o target.o lease.o \
	filter.o budget.o throttle.o stream.o ring.o pagewalk.o \
	amd/identify.o amd/cores.o amd/plan.o amd/unit.o amd/ibs.o \
	intel/identify.o intel/cores.o intel/plan.o intel/unit.o intel/counters.o \
	intel/interval.o intel/records.o intel/pebs.o)

ccflags-y := -I$(src)/uapi -I$(src)/module
