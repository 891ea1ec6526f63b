# SPDX-License-Identifier: GPL-2.0

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# The tool looks there, from wherever it lies.
HEAPDIR = $(abspath $(BINDIR)/../lib/addrtrace)

# What "uname -r" says on KDIR's kernel; Debian's kernel.release file differs from it.
KERNEL_RELEASE = $(or $(shell cut -s -d'"' -f2 $(KDIR)/include/generated/utsrelease.h), \
	$(error No kernel headers in $(KDIR): set KDIR))

# The umbrella header, and the headers that it includes.
PUBLIC_HEADERS = addrtrace.h $(shell sed -n 's/^\#include "\(.*\)"/\1/p' tools/include/addrtrace/addrtrace.h)

# MODE:SOURCE:DESTINATION, for install and uninstall alike.
command_files = \
	755:$1/addrtrace:$(BINDIR)/addrtrace \
	$(foreach f,x86_64 i686,644:build/heap/heap-$f.so:$(HEAPDIR)/heap-$f.so) \
	644:$1/addrtrace.1:$(DATADIR)/man/man1/addrtrace.1 \
	644:$1/addrtrace.bash:$(DATADIR)/bash-completion/completions/addrtrace
TOOL_FILES = \
	$(call command_files,build) \
	644:build/$(SONAME):$(LIBDIR)/$(SONAME) \
	644:uapi/linux/addrtrace.h:$(INCLUDEDIR)/linux/addrtrace.h \
	$(foreach h,$(PUBLIC_HEADERS),644:tools/include/addrtrace/$h:$(INCLUDEDIR)/addrtrace/$h)
MODULE_FILE = extra/addrtrace.ko
PKG_CONFIG_FILE = $(LIBDIR)/pkgconfig/addrtrace.pc
LIBRARY_LINK = $(LIBDIR)/libaddrtrace.so

field = $(word $1,$(subst :, ,$2))
check_directories = $(call refuse_spaces,PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR)
# A staged install leaves the system's indexes to whoever unpacks it. After a plain "su", sbin is
# not on the PATH.
depmod = $(if $(DESTDIR),:,/sbin/depmod)
ldconfig = $(if $(DESTDIR),,[ "$$(id -u)" -ne 0 ] || /sbin/ldconfig)

define install_file
install -D -m $(call field,1,$1) $(call field,2,$1) "$(DESTDIR)$(call field,3,$1)"

endef

link_heap_aliases = $(foreach f,$(HEAP_ALIASES),ln -sf heap-x86_64.so "$(DESTDIR)$(HEAPDIR)/$f" &&) :

tools: build/addrtrace.1 build/addrtrace.bash
recorder: build/recorder/addrtrace.1 build/recorder/addrtrace.bash

%/addrtrace.1: %/addrtrace
	$(call step,GEN)$< help --man >$@

%/addrtrace.bash: %/addrtrace
	$(call step,GEN)$< help --bash >$@

install: install-tools install-module
uninstall: uninstall-tools uninstall-module

install-module: $(MODULE_DIR)/addrtrace.ko
	install -D -m 644 $< "$(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/$(MODULE_FILE)"
	$(depmod) $(KERNEL_RELEASE)

install-tools: tools
	$(check_directories)
	$(foreach file,$(TOOL_FILES),$(call install_file,$(file)))
	$(link_heap_aliases)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBRARY_LINK)"
	sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		mk/addrtrace.pc.in | install -D -m 644 /dev/stdin "$(DESTDIR)$(PKG_CONFIG_FILE)"
	$(ldconfig)

# It has the names of the whole command, so uninstall-tools removes either.
install-recorder: recorder
	$(check_directories)
	$(foreach file,$(call command_files,build/recorder),$(call install_file,$(file)))
	$(link_heap_aliases)

# From every kernel: the running one may have changed since the install.
uninstall-module:
	for kernel in "$(DESTDIR)"/lib/modules/*; do \
		[ -e "$$kernel/$(MODULE_FILE)" ] || continue; \
		rm "$$kernel/$(MODULE_FILE)" && $(depmod) "$${kernel##*/}" || exit; \
	done

uninstall-tools:
	$(check_directories)
	rm -f $(foreach file,$(TOOL_FILES),"$(DESTDIR)$(call field,3,$(file))") \
		"$(DESTDIR)$(LIBRARY_LINK)" "$(DESTDIR)$(PKG_CONFIG_FILE)" \
		$(foreach f,$(HEAP_ALIASES),"$(DESTDIR)$(HEAPDIR)/$f")
	rm -fd "$(DESTDIR)$(INCLUDEDIR)/addrtrace" "$(DESTDIR)$(HEAPDIR)"
	$(ldconfig)

# In a copy, because dpkg-buildpackage cleans its tree and writes to the one above.
deb:
	rm -rf build/deb
	mkdir -p build/deb/source
	cp -a Makefile Kbuild dkms.conf README.md debian docs examples mk module scripts tools uapi \
		build/deb/source
	cd build/deb/source && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	rm -rf build/deb/source

.PHONY: install install-module install-tools install-recorder uninstall \
	uninstall-module uninstall-tools deb
