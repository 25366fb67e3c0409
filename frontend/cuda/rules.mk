# The core is part of libcowarp.a. The stand-in for the CUDA runtime adds its entry points, and
# lends the core to those for CUDA 12 and for the driver, so that a process has one GPU.
SOURCES += $(wildcard frontend/cuda/*.c)
CUDART := $(BUILD)/lib/cowarp/libcudart.so.13
CUDART_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/runtime/*.c))
CUDART_EXPORTS := frontend/cuda/runtime/exports.map
DRIVER := $(BUILD)/lib/cowarp/libcuda.so.1
DRIVER_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/driver/*.c) \
                                                  frontend/base/say.c gpu_model/error.c)
CUDART12 := $(BUILD)/lib/cowarp/libcudart.so.12
CUDART12_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/runtime12/*.c))
CUDART12_EXPORTS := frontend/cuda/runtime12/exports.map
REDIRECT := $(BUILD)/lib/cowarp/libcowarp-redirect.so
PRODUCTS += $(REDIRECT) $(CUDART) $(CUDART12) $(DRIVER) $(basename $(DRIVER))

CUDA_CORE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/*.c) frontend/base/index.c)
$(CUDA_CORE_OBJECTS): frontend/cuda/rules.mk
$(CUDA_CORE_OBJECTS): private ALL_CFLAGS += -fvisibility=default -fno-semantic-interposition

# It has a thread and signal handlers, so it must stay loaded (nodelete).
$(CUDART): $(CUDART_OBJECTS) $(CUDA_CORE_OBJECTS) $(BUILD)/libcowarp.a $(CUDART_EXPORTS)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(CUDART_EXPORTS) \
	    -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions \
	    $(CUDART_OBJECTS) $(CUDA_CORE_OBJECTS) $(BUILD)/libcowarp.a $(LDLIBS) -o $@

$(CUDART12): $(CUDART12_OBJECTS) $(CUDART) $(CUDART12_EXPORTS)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(CUDART12_EXPORTS) \
	    -Wl,-z,defs,-rpath,'$$ORIGIN' $(CUDART12_OBJECTS) $(CUDART) -o $@

$(REDIRECT): $(BUILD)/obj/frontend/cuda/redirect/redirect.o $(BUILD)/obj/gpu_model/error.o $(CUDART)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,defs,-rpath,'$$ORIGIN' $^ -o $@

# Its contexts outlive a dlclose, as the core's memory does.
$(DRIVER): $(DRIVER_OBJECTS) $(CUDART)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' \
	    -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions $^ -o $@

$(basename $(DRIVER)): | $(DRIVER)
	ln -sf $(notdir $(DRIVER)) $@
