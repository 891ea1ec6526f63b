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
INCLUDES = -Iuapi -Itools/include -I$(LAYER_ROOT) $(PACKAGE_CFLAGS) -idirafter module/shared
DEFINES := -D_GNU_SOURCE -DPACKAGE_VERSION=\"$(VERSION)\"
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES)) -pthread -lm
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) -liberty -pthread -lm

# Each folder of tools/ is a layer. It is compiled against the library's public headers, its own,
# base/, and those of the layers that are named here, so no other dependency can build.
LAYERS := base lib record selftest names analysis output cli
USES_base :=
USES_lib :=
USES_record :=
USES_selftest :=
USES_names := lib cli
USES_analysis := names lib cli output
USES_output := analysis names lib cli
USES_cli := record selftest output analysis names lib
# Tests see every layer.
LAYER_ROOT := tools

sources = $(wildcard $(foreach layer,$1,tools/$(layer)/*.c tools/$(layer)/*/*.c))

# The library identifies the processor with the module's own code.
LIB_SOURCES := $(call sources,lib) $(wildcard module/shared/*.c)
BASE_SOURCES := $(call sources,base)
TOOL_SOURCES := $(call sources,$(filter-out base lib,$(LAYERS)))

objects = $(patsubst %.c,build/obj/%.o,$1)
programs = $(patsubst $1/%.c,build/$(notdir $1)/%,$(wildcard $1/*.c))

LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
BASE_OBJECTS := $(call objects,$(BASE_SOURCES))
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

$(foreach layer,$(LAYERS),$(eval build/obj/tools/$(layer)/%.o: LAYER_ROOT := build/layers/$(layer)))

# A directory for each layer, with a link to each folder that it may include from.
build/layers/.done: mk/tools.mk
	@rm -rf $(@D); $(foreach layer,$(LAYERS),mkdir -p $(@D)/$(layer); \
		ln -s $(addprefix ../../../tools/,$(sort base $(layer) $(USES_$(layer)))) $(@D)/$(layer);) \
		touch $@

build/obj/%.o: %.c build/layers/.done | libraries
	$(call step,CC)$(CC) $(DEFINES) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		$(OBJECT_CFLAGS) -pthread -MMD -MP -c -o $@ $<

$(LIB_OBJECTS) $(BASE_OBJECTS): OBJECT_CFLAGS := -fPIC -fvisibility=hidden

build/base.a: $(BASE_OBJECTS)
	$(archive)

build/libaddrtrace.a: $(LIB_OBJECTS) $(BASE_OBJECTS)
	$(archive)

build/$(SONAME): $(LIB_OBJECTS) build/base.a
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

# Its stand-ins for the module come before the library's functions of the same names.
build/host/endings: override LDFLAGS += -Wl,--allow-multiple-definition

$(EXAMPLES): build/%: build/obj/%.o build/libaddrtrace.a
	$(link) $(LIB_LIBS)

# The test of the module's interface again, as a 32-bit caller.
build/support/abi32: $(wildcard tests/support/abi.c tests/support/abi/* tests/support/audit.h) \
		uapi/linux/addrtrace.h
	$(call step,CC)$(CC) -m32 $(DEFINES) -Iuapi -Itools $(WARNINGS) -O1 -pthread \
		-idirafter /usr/include/$$($(CC) -print-multiarch) -o $@ $(filter %.c,$^)

libraries:
	@PKG_CONFIG=$(PKG_CONFIG) CC='$(CC)' scripts/check-libraries $(TOOL_PACKAGES)

# For scripts/lint.
print-cflags:
	@echo $(DEFINES) $(INCLUDES) $(WARNINGS)

print-emulator-cflags:
	@echo $(EMULATOR_CFLAGS)

-include $(shell find build/obj -name '*.d' 2>/dev/null)

.PHONY: tools guest-programs host-tests libraries print-cflags print-emulator-cflags
