# SPDX-License-Identifier: GPL-2.0
#
# Everything that runs in user space. WERROR=1 makes warnings errors; V=1 shows commands.

PKG_CONFIG ?= pkg-config
LIB_PACKAGES := libzstd libxxhash libkmod libnl-genl-3.0 glib-2.0
RECORDER_PACKAGES := $(LIB_PACKAGES) jansson
ANALYSIS_PACKAGES := libelf libdw liblzma
SONAME := libaddrtrace.so.$(firstword $(subst ., ,$(VERSION)))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# The libraries' headers are not ours to warn about. pkg-config gives nothing if one package is
# missing, and those of analysis may be.
cflags_of = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $1))
PACKAGE_CFLAGS := $(call cflags_of,$(RECORDER_PACKAGES)) $(call cflags_of,$(ANALYSIS_PACKAGES))
INCLUDES = -Iuapi -Itools/include -I$(if $(LAYER),$(call root_of,$(LAYER)),tools) $(PACKAGE_CFLAGS) \
	-idirafter module/shared
DEFINES := -D_GNU_SOURCE -DPACKAGE_VERSION=\"$(VERSION)\"
libs_of = $(shell $(PKG_CONFIG) --libs $1) -pthread -lm
LIB_LIBS = $(call libs_of,$(LIB_PACKAGES))
TOOL_LIBS = -liberty -lZydis $(call libs_of,$(RECORDER_PACKAGES) $(ANALYSIS_PACKAGES))

# Each folder of tools/ is a layer. It is compiled against the library's public headers, its own,
# base/, and those of the layers that are named here, so no other dependency can build.
LAYERS := base lib heap record selftest names analysis output cli cli/analysis
USES_base :=
USES_lib :=
USES_heap :=
USES_record :=
USES_selftest :=
USES_names :=
USES_analysis := names
USES_output := analysis names
USES_cli := record selftest
USES_cli/analysis := output analysis names
# Tests are in no layer, and see them all.
LAYER :=
root_of = build/layers/$(subst /,-,$1)
visible_from = $(sort base $(firstword $(subst /, ,$1)) $(USES_$1))

sources = $(wildcard $(foreach layer,$1,tools/$(layer)/*.c tools/$(layer)/*/*.c))

# The library identifies the processor with the module's own code.
LIB_SOURCES := $(call sources,lib) $(wildcard module/shared/*.c)
BASE_SOURCES := $(call sources,base)
ANALYSIS_SOURCES := $(call sources,names analysis output cli/analysis)
RECORDER_SOURCES := $(filter-out $(ANALYSIS_SOURCES),$(call sources,record selftest cli))
TOOL_SOURCES := $(filter-out %/no-analysis.c,$(RECORDER_SOURCES)) $(ANALYSIS_SOURCES)

objects = $(patsubst %.c,build/obj/%.o,$1)
programs = $(patsubst $1/%.c,build/$(notdir $1)/%,$(wildcard $1/*.c))

LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
HEAP_OBJECTS := $(call objects,$(call sources,heap))
BASE_OBJECTS := $(call objects,$(BASE_SOURCES))
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
WORKLOADS := $(call programs,tests/workloads)
SUPPORT := $(call programs,tests/support)
HOST_TESTS := $(call programs,tests/host)
EXAMPLES := $(call programs,examples)

step = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $1 $@';))mkdir -p $(@D);
link = $(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^) $(filter %.a,$^)
archive = $(call step,AR)rm -f $@; $(AR) rcs $@ $^

# ld.so picks one by its own name for the processor; see tools/record/heap/preload.c.
HEAP_ALIASES := heap-haswell.so heap-xeon_phi.so
HEAP_LIBRARIES := $(addprefix build/heap/,heap-x86_64.so heap-i686.so $(HEAP_ALIASES))

tools: build/addrtrace build/$(SONAME)
recorder: build/recorder/addrtrace
guest-programs: build/addrtrace $(WORKLOADS) $(SUPPORT) $(EXAMPLES) build/support/abi32
host-tests: $(HOST_TESTS)

$(foreach layer,$(LAYERS),$(eval build/obj/tools/$(layer)/%.o: LAYER := $(layer)))

# A directory for each layer, with a link to each folder that it may include from.
build/layers/.done: mk/tools.mk
	@set -e; rm -rf $(@D); $(foreach layer,$(LAYERS),mkdir -p $(call root_of,$(layer)); \
		ln -s $(addprefix ../../../tools/,$(call visible_from,$(layer))) \
			$(call root_of,$(layer));) touch $@

build/obj/%.o: %.c build/layers/.done | libraries
	$(call step,CC)$(CC) $(DEFINES) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		$(OBJECT_CFLAGS) -pthread -MMD -MP -c -o $@ $<

$(LIB_OBJECTS) $(BASE_OBJECTS): OBJECT_CFLAGS := -fPIC -fvisibility=hidden

build/base.a: $(BASE_OBJECTS)
	$(archive)

build/libaddrtrace.a: $(LIB_OBJECTS) $(BASE_OBJECTS)
	$(archive)

VERSION_SCRIPT := tools/lib/libaddrtrace.map
build/$(SONAME): $(LIB_OBJECTS) build/base.a $(VERSION_SCRIPT)
	$(link) -shared -Wl,-soname,$(SONAME),--version-script,$(VERSION_SCRIPT),--no-undefined \
		$(LIB_LIBS)

# The compiler must not take these functions for the C library's. Their tail calls must be jumps.
$(HEAP_OBJECTS): OBJECT_CFLAGS := -O2 -fPIC -fvisibility=hidden -fno-builtin -fno-plt \
	-fasynchronous-unwind-tables -fno-sanitize=all
HEAP_LDFLAGS := -shared -Wl,-z,now,-z,relro,-z,noexecstack

build/heap/heap-x86_64.so: $(HEAP_OBJECTS) tools/heap/symbols.lds
	$(link) $(HEAP_LDFLAGS) -T $(filter %.lds,$^) \
		-fno-sanitize=all -static-libgcc -pthread -Wl,--no-undefined

build/heap/heap-i686.so:
	$(call step,LD)$(CC) -m32 -nostdlib -s $(HEAP_LDFLAGS) -o $@ -x c /dev/null

$(addprefix build/heap/,$(HEAP_ALIASES)): | build/heap/heap-x86_64.so
	$(call step,LN)ln -sf heap-x86_64.so $@

build/addrtrace: $(TOOL_OBJECTS) build/libaddrtrace.a | $(HEAP_LIBRARIES)
	$(link) $(TOOL_LIBS)

build/recorder/addrtrace: $(call objects,$(RECORDER_SOURCES)) build/libaddrtrace.a \
		| $(HEAP_LIBRARIES)
	$(link) $(call libs_of,$(RECORDER_PACKAGES))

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

# Their stand-ins for the module come before the library's functions of the same names.
build/host/endings build/support/mock-addrtrace: override LDFLAGS += -Wl,--allow-multiple-definition
build/support/mock-addrtrace: $(call objects,tools/cli/main.c) | $(HEAP_LIBRARIES)

$(EXAMPLES): build/%: build/obj/%.o build/libaddrtrace.a
	$(link) $(LIB_LIBS)

# The test of the module's interface again, as a 32-bit caller.
build/support/abi32: $(wildcard tests/support/abi.c tests/support/abi/* tests/support/audit.h) \
		uapi/linux/addrtrace.h
	$(call step,CC)$(CC) -m32 $(DEFINES) -Iuapi -Itools $(WARNINGS) -O1 -pthread \
		-idirafter /usr/include/$$($(CC) -print-multiarch) -o $@ $(filter %.c,$^)

NEEDED := $(RECORDER_PACKAGES) $(ANALYSIS_PACKAGES) libiberty libzydis
build/recorder/addrtrace: NEEDED := $(RECORDER_PACKAGES)

libraries:
	@PKG_CONFIG=$(PKG_CONFIG) CC='$(CC)' scripts/check-libraries $(NEEDED)

# For scripts/lint and the tests. "make print-cflags LAYER=record" gives that layer's flags.
print-layers:
	@echo $(LAYERS)

print-cflags: build/layers/.done
	@echo $(DEFINES) $(INCLUDES) $(WARNINGS)

print-emulator-cflags:
	@echo $(EMULATOR_CFLAGS)

-include $(shell find build/obj -name '*.d' 2>/dev/null)

.PHONY: tools recorder guest-programs host-tests libraries print-layers print-cflags \
	print-emulator-cflags
