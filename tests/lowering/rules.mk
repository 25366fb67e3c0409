# make lowering prints what the workloads are lowered to, beside what ptxas makes of them.
# LOWERING="--arch 80 --kernels FILE.cu FILE.ptx" picks the architecture, the rows and the files.
LIST_KERNEL := $(BUILD)/lowering/list_kernel
TEST_PRODUCTS += $(LIST_KERNEL)

$(LIST_KERNEL): $(BUILD)/obj/tests/lowering/list_kernel.o $(BUILD)/libcowarp.a
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

.PHONY: lowering
lowering: $(LIST_KERNEL)
	$(PYTHON) tests/lowering/compare.py $(LOWERING)
