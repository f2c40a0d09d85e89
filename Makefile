# make             builds build/perfsift, and installs nothing
# make install     installs under PREFIX, itself under DESTDIR (see Documentation/guides/installing.md)
# make uninstall   removes that again; takes the same variables
# make dist        packs the last commit as build/perfsift-VERSION.tar.gz
# make deb         builds a Debian package in build/
# make test        runs the tests; TESTS='report containers' picks some (see tests/run --help)
# make test-fleet  runs scripts/perfsift-fleet on a Spark cluster on loopback
# make fuzz        fuzzes each parser for FUZZ_SECONDS; FUZZ='perfdata pprof' picks some (needs clang)
# make bench       times perfsift beside perf; BENCH='flat tree' picks some (see Documentation/internals/performance.md)
# make lint        runs the linters; FILES='cmd/report.c' picks some files
# make format      formats the C code; takes FILES too
# make compile_commands.json   tells editors how each file is compiled (needs jq)
# make clean       removes what was built
#
# A variant has a folder of its own: make test BUILD=build/asan SANITIZE=address,undefined
# WERROR=1 makes warnings in the source errors. Libraries are listed in scripts/packages.txt.

BUILD ?= build
CFLAGS ?= -O2 -g
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang

PREFIX ?= /usr/local
# Not every shell expands the tilde of PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BINDIR = $(PREFIX)/bin
MANDIR = $(PREFIX)/share/man
DOCDIR = $(PREFIX)/share/doc/perfsift
BASHDIR = $(PREFIX)/share/bash-completion/completions
ZSHDIR = $(PREFIX)/share/zsh/site-functions

VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"$$/\1/p' cmd/version.h)
DOCUMENTS = README.md CHANGELOG.md LICENSE \
	$(shell find Documentation -type f)

ifeq ($(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules

MODULES := $(shell awk '$$1 == "build" && sub(/\.pc$$/, "", $$3) { print $$3 }' scripts/packages.txt)
LIBRARY_CPPFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MODULES) 2>/dev/null))
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(MODULES) 2>/dev/null) \
	$(shell awk '$$1 == "build" { print $$4 }' scripts/packages.txt) $(LDLIBS)

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes $(if $(WERROR),-Werror)
SANITIZER_FLAGS := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
SOURCE_FLAGS := -std=gnu11 -I. -I$(BUILD)/util/pprof -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(LIBRARY_CPPFLAGS) $(CPPFLAGS)
CODE_FLAGS := -pthread $(if $(SANITIZE),$(SANITIZER_FLAGS)) $(CFLAGS)
ALL_FLAGS := $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CODE_FLAGS) $(LDFLAGS) $(LIBS)

LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard util/*/*.c ui/*/*.c)))
PPROF_CODE := $(BUILD)/util/pprof/pprof.pb-c
COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard cmd/*.c cmd/*/*.c)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_REPLAYERS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
TEST_PROGRAMS := $(BUILD)/perfsift $(UNIT_TESTS) $(FUZZ_REPLAYERS)
FUZZ_FRAME := $(BUILD)/tests/fuzz/frame
FUZZ_LINKED := $(FUZZ_FRAME)/fuzz.o $(BUILD)/libcommands.a $(BUILD)/libperfsift.a

# $(call require,PURPOSE) stops the build if a package for that purpose is missing.
require = missing=$$(CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' scripts/missing-packages $(1) | xargs); \
	[ -z "$$missing" ] || { echo "Missing packages. To get them: sudo apt-get install $$missing" >&2; exit 1; }

# $(call remember,VARIABLE,COMMAND) rewrites the target, after COMMAND, if the variable has changed.
remember = mkdir -p $(@D); value='$(subst ','\'',$($(1)))'; \
	[ "$$value" = "$$(cat $@ 2>/dev/null)" ] || { $(2); printf '%s\n' "$$value" >$@; }

.PHONY: all install uninstall dist deb test test-fleet test-programs test-packages fuzz fuzzers
.PHONY: bench lint format clean source-flags FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/perfsift

$(BUILD)/perfsift: $(COMMAND_OBJECTS) $(BUILD)/libperfsift.a
	$(CC) $(CODE_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/libperfsift.a: $(LIBRARY_OBJECTS) $(PPROF_CODE).o $(BUILD)/members
	@$(RM) $@
	@$(AR) rcs $@ $(filter %.o,$^)

# The compiler does not list the files that util/base/embed.h pulls in, so sed adds them.
$(BUILD)/%.o: %.c $(BUILD)/flags | $(PPROF_CODE).h
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CODE_FLAGS) -MMD -MP -c -o $@ $<
	@sed -n 's|^EMBED(.*"\(.*\)");.*|$@: \1\n\1:|p' $< >>$(@:.o=.d)

$(BUILD)/%.pb-c.c $(BUILD)/%.pb-c.h: %.proto | $(BUILD)/flags
	@mkdir -p $(@D)
	protoc --proto_path=$(<D) --c_out=$(@D) $<

$(PPROF_CODE).o: $(PPROF_CODE).c $(BUILD)/flags
	$(CC) $(SOURCE_FLAGS) $(CODE_FLAGS) -c -o $@ $<

$(BUILD)/flags: FORCE
	@$(call remember,ALL_FLAGS,$(call require,build))

$(BUILD)/members: FORCE
	@$(call remember,LIBRARY_OBJECTS,true)

# The man pages are made in a temporary folder, so that root leaves no files in a user's build.
install: $(BUILD)/perfsift
	@$(call require,install)
	pages=$$(mktemp -d) && trap 'rm -r "$$pages"' EXIT && \
		DOCDIR="$(DOCDIR)/Documentation" scripts/make-man $< "$$pages" && \
		install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" "$$pages"/*.1
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $< scripts/perfsift-fleet
	install -D -m 644 completion/perfsift.bash "$(DESTDIR)$(BASHDIR)/perfsift"
	install -D -m 644 completion/_perfsift "$(DESTDIR)$(ZSHDIR)/_perfsift"
	@for file in $(DOCUMENTS); do install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/perfsift" "$(DESTDIR)$(BINDIR)/perfsift-fleet"
	$(RM) "$(DESTDIR)$(MANDIR)/man1/perfsift.1" "$(DESTDIR)$(MANDIR)"/man1/perfsift-*.1
	$(RM) "$(DESTDIR)$(BASHDIR)/perfsift" "$(DESTDIR)$(ZSHDIR)/_perfsift"
	@for file in $(DOCUMENTS); do $(RM) "$(DESTDIR)$(DOCDIR)/$$file" || exit; done
	[ ! -d "$(DESTDIR)$(DOCDIR)" ] || find "$(DESTDIR)$(DOCDIR)" -type d -empty \
		\( -name perfsift -o -path "$(DESTDIR)$(DOCDIR)/Documentation*" \) -delete

# git gives every file the commit's time, so one commit always makes the same bytes.
dist:
	@[ -e .git ] || { echo "make dist needs a git checkout." >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 -c tar.tar.gz.command='gzip -9n' archive --prefix=perfsift-$(VERSION)/ \
		-o $(BUILD)/perfsift-$(VERSION).tar.gz HEAD

deb:
	@$(call require,build install deb)
	@scripts/make-deb $(VERSION) $(BUILD)

$(UNIT_TESTS): %: %.o $(BUILD)/libperfsift.a
	$(CC) $(CODE_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

$(UNIT_TESTS:=.o): WARNINGS := -Wall -Werror=implicit-function-declaration
$(UNIT_TESTS:=.o): | test-packages

test-packages:
	@$(call require,test)

test-programs: $(TEST_PROGRAMS)

ifneq ($(filter test,$(MAKECMDGOALS)),)
test: $(filter $(addprefix $(BUILD)/,$(shell tests/run --programs $(TESTS) 2>/dev/null)),$(TEST_PROGRAMS))
endif
test:
	@BUILD=$(BUILD) tests/run $(TESTS)

test-fleet: $(BUILD)/perfsift
	@BUILD=$(BUILD) tests/fleet/run

$(BUILD)/libcommands.a: $(filter-out %/main.o,$(COMMAND_OBJECTS))
	@$(RM) $@
	@$(AR) rcs $@ $^

# A fuzz target is linked twice: to replay files in the tests, and with libFuzzer.
$(FUZZ_REPLAYERS): %: %.o $(FUZZ_FRAME)/replay.o $(FUZZ_LINKED)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(FUZZ_REPLAYERS:=-fuzzer): %-fuzzer: %.o $(FUZZ_LINKED)
	$(CC) $(CODE_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

fuzzers: override CC = $(FUZZ_CC)
fuzzers:
	@$(call require,fuzz)
	@$(MAKE) --no-print-directory CC='$(FUZZ_CC)' BUILD=build/fuzz SANITIZE=address,undefined \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ:%=build/fuzz/tests/fuzz/%-fuzzer)

fuzz: fuzzers
	@scripts/fuzz $(FUZZ_SECONDS) $(FUZZ)

bench: $(BUILD)/perfsift
	@$(call require,bench)
	@scripts/bench --perfsift=$< $(BENCH_RUNS:%=--runs=%) $(BENCH_SCALE:%=--scale=%) \
		$(BENCH_TIMEOUT:%=--timeout=%) $(BENCH_PERF:%=--perf=%) $(if $(BENCH_WARM),--warm) $(BENCH)

lint:
	@$(call require,lint)
	@scripts/lint $(FILES)

format:
	@scripts/lint --format $(FILES)

# For tools that parse the source themselves.
source-flags: $(PPROF_CODE).h
	@echo $(SOURCE_FLAGS)

# For editors. A build under bear would miss the files that are up to date.
compile_commands.json: $(PPROF_CODE).h FORCE
	@printf '%s\n' $(shell find cmd ui util tests -name '*.c' | sort) | jq -R --arg flags '$(SOURCE_FLAGS) $(WARNINGS)' \
		'{directory: "$(CURDIR)", file: ., command: "$(CC) \($$flags) -c \(.)"}' | jq -s . >$@

clean:
	$(RM) -r $(BUILD)

-include $(LIBRARY_OBJECTS:.o=.d) $(COMMAND_OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
-include $(FUZZ_REPLAYERS:=.d) $(wildcard $(FUZZ_FRAME)/*.d)
