BENCH_TOOLS := $(BUILD)/bench/measure $(BUILD)/bench/yardstick

# Not with CFLAGS: the yardstick has to be the program that the baseline was measured with.
$(BENCH_TOOLS): $(BUILD)/bench/%: tests/bench/%.c | packages
	$(call announce,CC,$<)
	$(CC) -O2 $(WARNINGS) $< -o $@

# The parts of the bench that involve a second process. `make bench` runs the first of them too.
.PHONY: bench-links bench-dram
bench-links: all
	PYTHONPATH=tests/system $(PYTHON) tests/bench/links.py
bench-dram: all $(ADAPTERS)
	PYTHONPATH=tests/system $(PYTHON) tests/bench/dram.py

.PHONY: bench-scale
bench-scale: all $(BENCH_TOOLS)
	PYTHONPATH=tests/system $(PYTHON) tests/bench/scale.py

.PHONY: bench-traces
bench-traces: all $(BENCH_TOOLS)
	PYTHONPATH=tests/system $(PYTHON) tests/bench/traces.py
