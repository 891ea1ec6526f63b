# SPDX-License-Identifier: GPL-2.0
#
# The emulated PMU, and the program that controls it from the guest. Neither sees
# the include path of the module or the tool.

EMULATOR_SOURCES := $(wildcard tools/emulator/*.c tools/emulator/amd/*.c tools/emulator/intel/*.c)
EMULATOR_HEADERS := $(wildcard tools/emulator/*.h tools/emulator/*/*.h)
EMULATOR_CFLAGS := -D_GNU_SOURCE -O2 -g -pthread -Wall -Wextra -Wno-unused-parameter -Werror

emulator: build/emulator/pmu.so build/support/emuctl

# As one unit, so that the path of each access is inlined across files.
build/emulator/pmu.so: $(EMULATOR_SOURCES) $(EMULATOR_HEADERS) tools/emulator/build.mk
	$(call step,CC)$(CC) $(EMULATOR_CFLAGS) -flto=auto -shared -fPIC -fvisibility=hidden \
		-o $@ $(EMULATOR_SOURCES)

build/support/emuctl: tools/emulator/guest/emuctl.c tools/emulator/channel.h
	$(call step,CC)$(CC) $(EMULATOR_CFLAGS) -o $@ $<

# Every hook has a fixed signature.
print-cflags: WARNINGS += -Wno-unused-parameter

.PHONY: emulator
