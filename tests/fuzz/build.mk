# SPDX-License-Identifier: GPL-2.0
#
# The fuzzer has objects of its own, instrumented by clang.

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c tools/lib/file/*.c tools/cli/analysis/*.c) \
	$(call sources,names analysis output) tools/base/text.c tools/base/topology.c
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/%.o: %.c | libraries
	$(call step,CC)clang $(DEFINES) $(INCLUDES) $(FUZZ_CFLAGS) -Wno-everything -Werror=implicit-function-declaration \
		-MMD -MP -c -o $@ $<

build/fuzz/trace: $(FUZZ_SOURCES:%.c=build/fuzz/%.o) build/tool.a build/libaddrtrace.a
	$(call step,LD)clang $(FUZZ_CFLAGS) -Wl,--as-needed -o $@ $^ $(TOOL_LIBS)

-include $(FUZZ_SOURCES:%.c=build/fuzz/%.d)
