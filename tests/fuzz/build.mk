# SPDX-License-Identifier: GPL-2.0
#
# The fuzzer has objects of its own, instrumented by clang.

FUZZ_SOURCES := tests/fuzz/trace.c $(wildcard tools/lib/trace/*.c tools/addrtrace/export/*.c) \
	$(patsubst %,tools/addrtrace/%.c,dump info filter input sink text topology)
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/%.o: %.c | libraries
	$(call step,CC)clang $(DEFINES) $(INCLUDES) $(FUZZ_CFLAGS) -w -MMD -MP -c -o $@ $<

build/fuzz/trace: $(FUZZ_SOURCES:%.c=build/fuzz/%.o) build/tool.a build/libaddrtrace.a
	$(call step,LD)clang $(FUZZ_CFLAGS) -Wl,--as-needed -o $@ $^ $(TOOL_LIBS)

-include $(FUZZ_SOURCES:%.c=build/fuzz/%.d)
