# SPDX-License-Identifier: GPL-2.0
#
# Everything that runs in user space. WERROR=1 makes warnings errors; V=1 shows commands.

PKG_CONFIG ?= pkg-config
LIB_PACKAGES := libzstd libxxhash libnl-genl-3.0 glib-2.0
TOOL_PACKAGES := $(LIB_PACKAGES) libelf libdw jansson
SONAME := libaddrtrace.so.$(firstword $(subst ., ,$(VERSION)))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# The libraries' headers are not ours to warn about.
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %, \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(TOOL_PACKAGES)))
INCLUDES := -Iuapi -Itools/lib -Itools/addrtrace -Ibuild/include $(PACKAGE_CFLAGS) -idirafter module
DEFINES := -D_GNU_SOURCE -DPACKAGE_VERSION=\"$(VERSION)\"
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES)) -pthread -lm
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) -liberty -pthread -lm

# The library identifies the processor with the module's own code.
LIB_SOURCES := $(wildcard tools/lib/*.c tools/lib/*/*.c) \
	$(wildcard module/identify.c module/*/identify.c module/*/cores.c)
TOOL_SOURCES := $(wildcard tools/addrtrace/*.c tools/addrtrace/*/*.c)

objects = $(patsubst %.c,build/obj/%.o,$1)
programs = $(patsubst $1/%.c,build/$(notdir $1)/%,$(wildcard $1/*.c))

LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
WORKLOADS := $(call programs,tests/workloads)
SUPPORT := $(call programs,tests/support)
HOST_TESTS := $(call programs,tests/host)
EXAMPLES := $(call programs,examples)

step = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $1 $@';))mkdir -p $(@D);
link = $(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^
archive = $(call step,AR)rm -f $@; $(AR) rcs $@ $^

tools: build/addrtrace build/$(SONAME)
guest-programs: build/addrtrace $(WORKLOADS) $(SUPPORT) $(EXAMPLES) build/support/abi32
host-tests: $(HOST_TESTS)

build/obj/%.o: %.c mk/tools.mk | libraries build/include/addrtrace
	$(call step,CC)$(CC) $(DEFINES) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		$(OBJECT_CFLAGS) -pthread -MMD -MP -c -o $@ $<

$(LIB_OBJECTS): OBJECT_CFLAGS := -fPIC -fvisibility=hidden

build/libaddrtrace.a: $(LIB_OBJECTS)
	$(archive)

build/$(SONAME): $(LIB_OBJECTS)
	$(link) -shared -Wl,-soname,$(SONAME),--no-undefined $(LIB_LIBS)

build/addrtrace: $(TOOL_OBJECTS) build/libaddrtrace.a
	$(link) $(TOOL_LIBS)

# Lets tests call the tool's own functions.
build/tool.a: $(filter-out %/main.o,$(TOOL_OBJECTS))
	$(archive)

$(WORKLOADS): build/%: build/obj/tests/%.o
	$(link) -pthread -lm

# A directory of the same name holds a program's other sources.
.SECONDEXPANSION:
$(SUPPORT): build/%: $$(call objects,$$(wildcard tests/$$*.c tests/$$*/*.c)) build/tool.a \
		build/libaddrtrace.a
	$(link) $(TOOL_LIBS)

$(HOST_TESTS): build/%: build/obj/tests/%.o build/tool.a build/libaddrtrace.a
	$(link) $(TOOL_LIBS) -lcmocka

$(EXAMPLES): build/%: build/obj/%.o build/libaddrtrace.a
	$(link) $(LIB_LIBS)

# The test of the module's interface again, as a 32-bit caller.
build/support/abi32: $(wildcard tests/support/abi.c tests/support/abi/* tests/support/audit.h) \
		uapi/linux/addrtrace.h
	$(call step,CC)$(CC) -m32 $(DEFINES) -Iuapi -Itools/lib $(WARNINGS) -O1 -pthread \
		-idirafter /usr/include/$$($(CC) -print-multiarch) -o $@ $(filter %.c,$^)

# The examples include the headers by their installed names.
build/include/addrtrace:
	@mkdir -p $(@D); ln -sfn ../../tools/lib $@

libraries:
	@PKG_CONFIG=$(PKG_CONFIG) CC='$(CC)' scripts/check-libraries $(TOOL_PACKAGES)

# For scripts/lint.
print-cflags: build/include/addrtrace
	@echo $(DEFINES) $(INCLUDES) $(WARNINGS)

print-emulator-cflags:
	@echo $(EMULATOR_CFLAGS)

-include $(shell find build/obj -name '*.d' 2>/dev/null)

.PHONY: tools guest-programs host-tests libraries print-cflags print-emulator-cflags
