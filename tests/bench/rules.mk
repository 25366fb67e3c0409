BENCH_TOOLS := $(BUILD)/bench/measure $(BUILD)/bench/yardstick

# Not with CFLAGS: the yardstick has to be the program that the baseline was measured with.
$(BENCH_TOOLS): $(BUILD)/bench/%: tests/bench/%.c | packages
	$(call announce,CC,$<)
	$(CC) -O2 $(WARNINGS) $< -o $@
