# The core is part of libcowarp.a. The stand-in for the CUDA runtime adds its entry points, and
# lends the core to the stand-in for the driver, so that a process has one GPU.
SOURCES += $(wildcard frontend/cuda/*.c)
CUDART := $(BUILD)/lib/cowarp/libcudart.so.13
CUDART_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/runtime/*.c))
CUDART_EXPORTS := frontend/cuda/runtime/exports.map
DRIVER := $(BUILD)/lib/cowarp/libcuda.so.1
DRIVER_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/driver/*.c) \
                                                  frontend/report/say.c)
PRODUCTS += $(CUDART) $(DRIVER) $(basename $(DRIVER))

CUDA_CORE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/*.c))
$(CUDA_CORE_OBJECTS): frontend/cuda/rules.mk
$(CUDA_CORE_OBJECTS): private ALL_CFLAGS += -fvisibility=default -fno-semantic-interposition

# It has a thread and signal handlers, so it must stay loaded (nodelete).
$(CUDART): $(CUDART_OBJECTS) $(BUILD)/libcowarp.a $(CUDART_EXPORTS)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(CUDART_EXPORTS) \
	    -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions \
	    $(CUDART_OBJECTS) $(BUILD)/libcowarp.a $(LDLIBS) -o $@

# Its contexts outlive a dlclose, as the core's memory does.
$(DRIVER): $(DRIVER_OBJECTS) $(CUDART)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' \
	    -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions $^ -o $@

$(basename $(DRIVER)): | $(DRIVER)
	ln -sf $(notdir $(DRIVER)) $@
