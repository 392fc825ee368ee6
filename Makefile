# make setup      install the missing packages: with apt as root, otherwise from conda-forge into DEPS;
#                 also GCC 16 from conda-forge, if there is no GCC 16 or clang 22
# make            build the commands into BUILD/bin; V=1 shows the compiler's command lines
# make demo       print the efficiency table of the example traces, and write their report into BUILD/demo
# make check      run the tests, or only TESTS='tests/cli/NAME.bats tests/unit/test_NAME.c'
# make bench      run the benchmark, or only its CASES
# make fuzz       run the fuzzers, or only FUZZERS=NAME, for FUZZ_SECONDS (300) each; needs clang 22 (CLANG)
# make install    copy the commands, manual, examples and bash completion to DESTDIR/PREFIX; uninstall removes them
# make dist       pack the source into BUILD/prvtools-VERSION.tar.gz
# make bundle     gather the commands and their libraries in BUILD/prvtools-VERSION-ARCH, which runs from anywhere
# make clean      remove BUILD

VERSION := 0.1.0
BUILD := build
PREFIX ?= /usr/local
# Outside the source directory, since installed commands load their libraries from it.
DEPS := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/prvtools/deps
CFLAGS ?= -O2 -g
CLANG := clang-22
TESTS := $(wildcard tests/conformance/*.bats tests/cli/*.bats tests/unit/test_*.c)
FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

# Unless CC is set, tools/build/setup chooses the compiler.
export REQUESTED_CC := $(if $(filter default,$(origin CC)),,$(CC))
export DEPS
export PATH := $(DEPS)/bin:$(PATH)
override PKG_CONFIG_PATH := $(if $(PKG_CONFIG_PATH),$(PKG_CONFIG_PATH):)$(DEPS)/lib/pkgconfig
export PKG_CONFIG_PATH

# The targets demo and check build in parallel by default; -j on the command line overrides that.
ifeq ($(filter clean,$(MAKECMDGOALS))$(MAKELEVEL),0)
MAKEFLAGS += $(if $(filter demo check,$(MAKECMDGOALS)),-j$(shell n=$$(nproc); echo $$((n < 8 ? n : 8))))
endif
MAKEFLAGS += --no-builtin-rules

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
files_in = $(sort $(shell find $1 -type f ! -name '.*' ! -name '*~'))
quoted = '$(subst ','\'',$1)'
# $(call step,VERB) starts a recipe line: it prints the verb and the target, or with V=1 the line itself.
step = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-7s %s\n' $1 $(@:$(BUILD)/obj/%.o=%.c);))
# $(call record,COMMAND) writes the output of COMMAND to the target, whose mtime changes only if the output does.
record = @mkdir -p $(@D) && text=$$($1) && { [ -f $@ ] && [ "$$text" = "$$(cat $@)" ] || printf '%s\n' "$$text" >$@; }

LIBRARY_SOURCES := $(wildcard lib/*/*.c)
COMMON_SOURCES := $(wildcard tools/common/*.c)
SYNTH_SOURCES := $(filter-out tests/bench/prv-synth.c,$(wildcard tests/bench/*.c))
SUPPORT_SOURCES := $(SYNTH_SOURCES) $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
EXAMPLES := $(call files_in,pipelines/examples)
EMBEDDED := $(filter-out $(EXAMPLES),$(call files_in,pipelines))

LIBRARY := $(BUILD)/libprvtools.a
COMMON := $(BUILD)/libcommon.a
TEST_SUPPORT := $(BUILD)/libsupport.a
COMMANDS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
SCRIPTS := $(patsubst tools/%,$(BUILD)/bin/%,$(filter-out %.c %.h,$(call files_in,tools -maxdepth 1)))
COMPLETIONS := $(COMMANDS:$(BUILD)/bin/%=$(BUILD)/completions/%)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
DEMO := $(BUILD)/demo
SYNTH := $(BUILD)/tests/prv-synth
RUNNABLE_TESTS := $(TESTS:tests/unit/%.c=$(BUILD)/tests/%)
WITH_COMMANDS = PATH=$(call quoted,$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tests):"$$PATH"

.PHONY: all setup demo check bench fuzz install uninstall dist bundle clean print-flags FORCE
.DELETE_ON_ERROR:

all: $(COMMANDS) $(SCRIPTS) $(COMPLETIONS)

setup:
	@tools/build/setup install

demo: all
	@mkdir -p $(DEMO)
	@$(WITH_COMMANDS); cd pipelines/examples/halo && \
		prv-scan *.prv.gz | prv-rawdata | rawdata-merge -o $(call quoted,$(abspath $(DEMO)))/halo.json
	@$(WITH_COMMANDS); pop-metrics $(DEMO)/halo.json
	@$(WITH_COMMANDS); pop-report -o $(DEMO) --title 'Halo exchange' $(DEMO)/halo.json
	@printf '\nThe roofline of a synthetic trace on a synthetic machine:\n'
	@$(WITH_COMMANDS); carm-points --window-event Kernel pipelines/examples/roofline/synthetic.prv.gz | \
		carm-plot --roofs pipelines/examples/roofline/synthetic_roofline.csv -o $(DEMO)/roofline.svg \
		--title 'Roofline of a synthetic example: nothing here was measured'
	@printf '\nThe report is %s\n' $(DEMO)/report.html

check: $(BUILD)/config/check.cflags all $(SYNTH) $(RUNNABLE_TESTS)
	@$(WITH_COMMANDS) tests/run $(RUNNABLE_TESTS)

bench: all $(SYNTH)
	@$(WITH_COMMANDS) tests/bench/run $(CASES)

fuzz: all $(SYNTH)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:%=$(BUILD)/fuzz/fuzz_%)
	@$(WITH_COMMANDS) tests/fuzz/run $(abspath $(FUZZERS:%=$(BUILD)/fuzz/fuzz_%))

clean:
	rm -rf $(BUILD)

# Configuration. It is detected by recipes rather than $(shell), so that it runs after the target setup.

CONFIG := $(BUILD)/config
BASE_CPPFLAGS = -std=c23 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPRVTOOLS_VERSION='"$(VERSION)"' -Ilib -Itools/common \
	--embed-dir=pipelines
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wformat=2 -Wno-missing-field-initializers
COMPILER = $(strip $(file <$(CONFIG)/compiler))
COMPILE = $(COMPILER) $(BASE_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS)
LINK = $(COMPILER) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,--build-id

# `sudo make install` runs in a different environment from the build, which must not cause a rebuild.
RECONFIGURE := $(if $(filter-out install,$(or $(MAKECMDGOALS),all)),FORCE)

$(CONFIG)/compiler: $(RECONFIGURE) | $(filter setup,$(MAKECMDGOALS))
	$(call record,tools/build/setup compiler)

$(CONFIG)/build.cflags $(CONFIG)/check.cflags: $(CONFIG)/%.cflags: $(RECONFIGURE) | $(CONFIG)/compiler
	$(call record,tools/build/setup cflags $*)

$(CONFIG)/build.libs $(CONFIG)/check.libs: $(CONFIG)/%.libs: $(RECONFIGURE) | $(CONFIG)/%.cflags
	$(call record,tools/build/setup libs $*)

# This order prevents two error messages from a parallel make.
$(CONFIG)/check.cflags: | $(CONFIG)/build.cflags

$(CONFIG)/commands: $(CONFIG)/compiler $(RECONFIGURE)
	$(call record,printf '%s\n' $(call quoted,$(COMPILE)) $(call quoted,$(LINK) $(LDLIBS)))

# The archives depend on this list, so that they are rebuilt when a source file is removed.
$(CONFIG)/sources: FORCE
	$(call record,echo $(LIBRARY_SOURCES) $(COMMON_SOURCES) $(SUPPORT_SOURCES) $(EMBEDDED))

print-flags: $(CONFIG)/check.cflags
	@echo $(BASE_CPPFLAGS) $$(cat $(CONFIG)/build.cflags $(CONFIG)/check.cflags)

# Building. The compiler reads the flags of the libraries from their files, as @FILE.

define compile
@mkdir -p $(@D)
$(call step,compile) $(COMPILE) $(addprefix @,$(filter %.cflags,$^)) -MMD -MP -c -o $@ $<
endef

define link
@mkdir -p $(@D)
$(call step,link) $(LINK) $1 -o $@ $(filter %.o %.a,$^) $(addprefix @,$(filter %.libs,$^)) -lm $(LDLIBS)
endef

$(BUILD)/obj/%.o: %.c $(CONFIG)/build.cflags $(CONFIG)/commands
	$(compile)

$(call objects,$(wildcard tests/unit/*.c)): $(CONFIG)/check.cflags

# No pragma silences the note of GCC about the emulated vector types.
$(call objects,tests/unit/test_paraver_scanner.c): private WARNINGS += -Wno-psabi

$(BUILD)/embedded.c: tools/build/embed $(CONFIG)/sources | $(CONFIG)/build.cflags
	$(call step,embed) $< $(EMBEDDED) >$@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c $(EMBEDDED) lib/base/embedded.h $(CONFIG)/commands
	$(compile)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/obj/embedded.o
$(COMMON): $(call objects,$(COMMON_SOURCES))
$(TEST_SUPPORT): $(call objects,$(SUPPORT_SOURCES))
$(LIBRARY) $(COMMON) $(TEST_SUPPORT): $(CONFIG)/sources
	$(call step,archive) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

COMMAND_PARTS := $(BUILD)/obj/tools/%.o $(COMMON) $(LIBRARY) $(CONFIG)/build.libs

$(COMMANDS): $(BUILD)/bin/%: $(COMMAND_PARTS)
	$(call link)

$(SCRIPTS): $(BUILD)/bin/%: tools/% | $(CONFIG)/build.cflags
	$(call step,copy) install -D -m 755 $< $@

$(COMPLETIONS): tools/build/completion.bash
	@install -D -m 644 $< $@

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY) \
		$(CONFIG)/build.libs $(CONFIG)/check.libs
	$(call link)

$(SYNTH): $(call objects,tests/bench/prv-synth.c $(SYNTH_SOURCES))
	$(call link)

$(FUZZERS:%=$(BUILD)/fuzz_%): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o \
		$(call objects,$(filter-out tests/fuzz/fuzz_%,$(wildcard tests/fuzz/*.c))) $(COMMON) $(LIBRARY) \
		$(CONFIG)/build.libs
	$(call link,-fsanitize=fuzzer)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)

# Installing

# Not every shell expands the tilde in PREFIX=~/.local.
ROOT = $(call quoted,$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX)))
BESIDE_COMMANDS := $(SCRIPTS) $(COMPLETIONS) $(wildcard man/*.[1-8]) README.md LICENSE $(EXAMPLES)
RELEASE := prvtools-$(VERSION)
BUNDLE := $(BUILD)/$(RELEASE)-$(shell uname -m)
RELOCATABLE := $(COMMANDS:$(BUILD)/bin/%=$(BUILD)/relocatable/%)
# RPATH, unlike RUNPATH, takes precedence over the LD_LIBRARY_PATH that a cluster's modules set.
OWN_LIBRARIES := -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'

install: all
	@tools/build/install put $(ROOT) $(COMMANDS) $(BESIDE_COMMANDS)
	@echo installed in $(ROOT)

uninstall:
	@tools/build/install remove $(ROOT) $(COMMANDS) $(BESIDE_COMMANDS)
	@echo removed from $(ROOT)

$(RELOCATABLE): $(BUILD)/relocatable/%: $(COMMAND_PARTS)
	$(call link,$(OWN_LIBRARIES))

bundle: all $(RELOCATABLE)
	@rm -rf $(BUNDLE)
	@tools/build/install put $(BUNDLE) $(RELOCATABLE) $(BESIDE_COMMANDS)
	@tools/build/bundle $(BUNDLE) $(COMMANDS)

RELEASE_FILES = $(if $(wildcard .git),$(shell git ls-files), \
	$(shell find Makefile README.md LICENSE .ci .clang-* .gitignore lib man pipelines tests tools ! -type d))

dist:
	@mkdir -p $(BUILD)
	@tar -czf $(BUILD)/$(RELEASE).tar.gz --owner=0 --group=0 --transform 's,^,$(RELEASE)/,S' $(sort $(RELEASE_FILES))
	@echo $(BUILD)/$(RELEASE).tar.gz
