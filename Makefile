BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# Contraction would make simulated floating point depend on the host's compiler.
ALL_CFLAGS = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD)/gen -fPIC -fvisibility=hidden -pthread \
             -ffp-contract=off $(WARNINGS) $(CFLAGS)
LDLIBS := -lzmq -lprotobuf-c -linih -ljansson -lelf -lzstd -llz4 -lm -pthread

SOURCES := $(wildcard gpu_model/*.c gpu_model/*/*.c bridge/*.c) \
           $(wildcard $(patsubst %,frontend/%/*.c,ptx config report sim))
.DEFAULT_GOAL := all
include $(wildcard */rules.mk */*/rules.mk)
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED_SOURCES:%.c=%.o)
SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))

all: $(BUILD)/libcowarp.a $(PRODUCTS)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GENERATED_HEADERS)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libcowarp.a: $(OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/libsupport.a: $(SUPPORT)
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libsupport.a $(BUILD)/libcowarp.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -lcmocka $(LDLIBS) -o $@

.SECONDARY:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
