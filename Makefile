# make            build $(BUILD)/bin/cowarp and the CUDA libraries that it lends to programs
# make demo       run a host, the GPU and DRAM as three processes; needs no CUDA toolkit
# make test       run every test; TESTS="FILE... -k WORD" picks some
# make races      run the tests that use --threads under ThreadSanitizer
# make bench      measure speed and memory beside GPGPU-Sim's; see tests/bench/README.md
# make fuzz       run the fuzzers of the parsers; see tests/fuzz/rules.mk
# make accuracy   simulated against measured figures; make silicon measures a real GPU
# make lowering   lowered kernels beside their machine code
# make lint       check formatting, and run the static checks
# make format     reformat the code
# make docs       rewrite the generated tables in docs/
# make dramsim3   build an adapter for a DRAM simulator, as does make ramulator; see docs/coupling.md
# make install    copy a relocatable tree to $(DESTDIR)$(PREFIX)
# make dist       a source archive of the last commit, in $(BUILD); make deb makes a Debian package
# make clean      remove $(BUILD)
#
# V=1 shows the commands. A part with rules of its own keeps them in a rules.mk in its folder, and
# adds to SOURCES, GENERATED_SOURCES, GENERATED_HEADERS, PRODUCTS or TEST_PRODUCTS there.

BUILD := build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PYTHON ?= python3

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD)/gen $(CPPFLAGS)
# Contraction would make simulated floating point depend on the host's compiler.
ALL_CFLAGS = $(LANGUAGE) -fPIC -fvisibility=hidden -pthread -ffp-contract=off $(WARNINGS) $(CFLAGS)
LDLIBS := -lprotobuf-c -linih -ljansson -lelf -lzstd -llz4 -lm -pthread

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all packages test races bench lint lint-format lint-c lint-python format docs install clean
ifndef V
.SILENT:
endif

# Begins a recipe: says what is being made, and makes its folder.
announce = @printf '  %-6s %s\n' $1 $(or $2,$@) && mkdir -p $(@D)

COWARP := $(BUILD)/bin/cowarp
SOURCES := $(wildcard gpu_model/*.c gpu_model/*/*.c bridge/*.c) \
           $(wildcard $(patsubst %,frontend/%/*.c,base ptx config report sim))
include $(wildcard */rules.mk */*/rules.mk frontend/cuda/graph/rules.mk)

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
OBJECTS := $(call objects_of,$(SOURCES)) $(GENERATED_SOURCES:%.c=%.o)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))

all: $(COWARP) $(PRODUCTS)

# Packages. One step serves every goal, since two package managers cannot run at once.

wanted = $(if $(filter $2,$(MAKECMDGOALS)),$1)
packages:
	CC='$(CC)' CPPFLAGS='$(CPPFLAGS) $(filter -I%,$(CFLAGS))' PYTHON='$(PYTHON)' \
	    sh .ci/install-packages build $(call wanted,test,test bench lint% $(BUILD)/tests/%) \
	    $(call wanted,lint,lint% format) $(call wanted,fuzz,fuzz)

# Building. $(BUILD)/flags holds the command line, so that changing it rebuilds everything.

FLAGS := $(strip $(CC) $(ALL_CFLAGS) $(LDFLAGS) $(LDLIBS))
ifneq ($(FLAGS),$(file <$(BUILD)/flags))
.PHONY: $(BUILD)/flags
endif
$(BUILD)/flags:
	mkdir -p $(@D) && printf '%s\n' '$(subst ','\'',$(FLAGS))' > $@

$(GENERATED_SOURCES) $(GENERATED_HEADERS) $(PRODUCTS) $(TEST_PRODUCTS): | packages

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c $(BUILD)/flags | packages $(GENERATED_HEADERS)
	$(call announce,CC,$<)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags | packages $(GENERATED_HEADERS)
	$(call announce,CC,$<)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libcowarp.a: $(OBJECTS)
$(BUILD)/libsupport.a: $(call objects_of,$(wildcard tests/support/*.c))
$(BUILD)/libcowarp.a $(BUILD)/libsupport.a:
	$(call announce,AR)
	$(RM) $@ && $(AR) rcs $@ $^

$(COWARP): $(call objects_of,$(wildcard frontend/cli/*.c)) $(BUILD)/libcowarp.a
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libsupport.a \
                                 $(BUILD)/libcowarp.a
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -lcmocka $(LDLIBS) -o $@

-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)

# Running.

export COWARP_BUILD := $(BUILD)
export PYTHONDONTWRITEBYTECODE := 1

test: all $(UNIT_TESTS) $(BENCH_TOOLS) $(TEST_PRODUCTS)
	$(PYTHON) tests/run.py $(TESTS)

RACE_TESTS := $(patsubst %,build/races/tests/%_test,engine one_answer concurrency fault host_memory \
                services texture_timing)
races:
	$(MAKE) BUILD=build/races CFLAGS='-O1 -g -fsanitize=thread' $(RACE_TESTS)
	set -e; $(RACE_TESTS:%=%;)

# Variables from make's command line, such as GPGPUSIM, reach it through the environment.
bench: all $(BENCH_TOOLS)
	PYTHONPATH=tests/system $(PYTHON) tests/bench/bench.py
	PYTHONPATH=tests/system $(PYTHON) tests/bench/links.py
	PYTHONPATH=tests/system $(PYTHON) tests/bench/scale.py

# Each page is prose down to its comment line, and generated below it.
rewrite_page = { sed '/^<!-- /q' $1 && echo && $(COWARP) config $2; } > $(BUILD)/page.md && \
               cp $(BUILD)/page.md $1
docs: $(COWARP)
	$(call rewrite_page,docs/configuration.md,keys)
	$(call rewrite_page,docs/statistics.md,statistics)
	$(call rewrite_page,docs/gpgpusim.md,gpgpusim)
	$(call rewrite_page,docs/instructions.md,ptx)

# Checking. clang-tidy takes one file at a time, which lets make run several.

CODE = $(sort $(shell find bridge frontend gpu_model integration tests -name '*.[ch]' -o -name '*.c[cu]'))
TIDY_CHECKS := $(patsubst %,tidy/%,$(filter %.c,$(CODE)))
VENV := build/venv
# The analyser's budget for a function. Its own default, 225000, takes five times as long.
TIDY_NODES ?= 30000
.PHONY: $(TIDY_CHECKS)

lint: lint-format lint-python lint-c

lint-format: | packages
	clang-format --dry-run -Werror $(CODE)

lint-c: $(TIDY_CHECKS)
$(TIDY_CHECKS): tidy/%: | packages $(GENERATED_HEADERS)
	@printf '  %-6s %s\n' TIDY $*
	clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics \
	    -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

lint-python: $(VENV)/installed
	$(VENV)/bin/ruff format --check --quiet
	$(VENV)/bin/ruff check --quiet
	MYPYPATH=tests/system $(VENV)/bin/mypy --strict --follow-imports=silent \
	    --cache-dir=$(VENV)/mypy-cache tests/run.py tests/bench/*.py tests/fuzz/*.py \
	    tests/accuracy/*.py tests/lowering/*.py
	# gem5's modules exist only inside gem5.
	$(VENV)/bin/mypy --strict --ignore-missing-imports --allow-subclassing-any \
	    --cache-dir=$(VENV)/mypy-cache integration/gem5/*.py

format: $(VENV)/installed
	clang-format -i $(CODE)
	$(VENV)/bin/ruff format --quiet

$(VENV)/installed: .ci/requirements.txt | packages
	$(call announce,PIP,$<)
	$(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# Installing. The program finds its libraries at ../lib/cowarp from wherever it is.

DESTINATION = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install: all
	install -d "$(DESTINATION)/bin" "$(DESTINATION)/lib/cowarp"
	install -m 755 $(COWARP) "$(DESTINATION)/bin"
	cp -RP --remove-destination $(BUILD)/lib/cowarp/. "$(DESTINATION)/lib/cowarp"
	chmod -R go+rX "$(DESTINATION)/lib/cowarp"
	@echo "Installed $(DESTINATION)/bin/cowarp and $(DESTINATION)/lib/cowarp"

clean:
	$(if $(filter $(abspath $(BUILD))/%,$(CURDIR)/),$(error BUILD=$(BUILD) holds the sources))
	$(RM) -r $(BUILD)
