# `make demo`. The program is linked to cowarp's own CUDA library, so it needs no toolkit.
DEMO_PROGRAM := $(BUILD)/demo/matmul
TEST_PRODUCTS += $(DEMO_PROGRAM)

$(DEMO_PROGRAM): $(BUILD)/obj/tests/demo/matmul.o $(CUDART)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -o $@

.PHONY: demo
demo: all $(DEMO_PROGRAM)
	sh tests/demo/demo.sh $(BUILD)
