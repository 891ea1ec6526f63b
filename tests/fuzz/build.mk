# SPDX-License-Identifier: GPL-2.0
#
# The fuzzer has objects of its own, instrumented by clang.

FUZZ_SOURCES := tests/fuzz/trace.c $(wildcard tools/lib/file/*.c tools/output/export/*.c) \
	$(patsubst %,tools/%.c,cli/dump cli/info cli/export analysis/filter analysis/input output/sink \
		base/text base/topology)
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/%.o: %.c | libraries
	$(call step,CC)clang $(DEFINES) $(INCLUDES) $(FUZZ_CFLAGS) -w -MMD -MP -c -o $@ $<

build/fuzz/trace: $(FUZZ_SOURCES:%.c=build/fuzz/%.o) build/tool.a build/libaddrtrace.a
	$(call step,LD)clang $(FUZZ_CFLAGS) -Wl,--as-needed -o $@ $^ $(TOOL_LIBS)

-include $(FUZZ_SOURCES:%.c=build/fuzz/%.d)
