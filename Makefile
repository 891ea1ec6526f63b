# SPDX-License-Identifier: GPL-2.0
#
# make			the module, the tool and the library
# make module		./addrtrace.ko, for the kernel whose build tree is KDIR
# make tools		build/addrtrace and libaddrtrace
# make recorder		build/recorder/addrtrace, which only controls and records; also install-recorder
# make install		into PREFIX, under DESTDIR; also uninstall
# make deb		Debian packages, in build/deb
#
# These run in the emulator, and first install the Debian packages that it needs:
# make demo		trace a program on CPU (see tools/emulator/cpus)
# make test		the quick tests; test-full adds the slow ones, and every processor and kernel
# make kunit, soak, bench
# make lint, format

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
CPU ?= zen4

# Neither make nor Kbuild can take such a path as one word.
refuse_spaces = $(foreach name,$1,$(if $(word 2,$($(name))), \
	$(error The path "$($(name))" has a space in it: use one without)))

all: module tools

include mk/module.mk mk/tools.mk mk/install.mk
-include tools/emulator/build.mk tests/fuzz/build.mk

# The guest writes to a pipe, so it has to be told about the terminal.
demo: setup
	@[ ! -t 1 ] || set -- --color always --width "$$(tput cols)"; \
		bzip2=$$(scripts/bzip2) && scripts/vm --cpu $(CPU) -- scripts/demo "$$bzip2" "$$@"

test: setup
	@tests/run

test-full: setup
	@tests/run --tier full

soak: setup
	@tests/run --tier soak

kunit: setup
	@tests/run guest/kunit

bench: setup
	@tests/bench/run

lint: setup
	@scripts/lint

format: setup
	@scripts/lint --format

setup:
	@scripts/setup

clean:
	rm -rf build addrtrace.ko

.PHONY: all demo test test-full soak kunit bench lint format setup clean FORCE
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory
