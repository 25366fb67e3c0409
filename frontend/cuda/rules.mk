# The core is part of libcowarp.a. The stand-in for the CUDA runtime adds its entry points.
SOURCES += $(wildcard frontend/cuda/*.c)
CUDART := $(BUILD)/lib/cowarp/libcudart.so.13
CUDART_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard frontend/cuda/runtime/*.c))
CUDART_EXPORTS := frontend/cuda/runtime/exports.map
PRODUCTS += $(CUDART)

# It has a thread and signal handlers, so it must stay loaded (nodelete).
$(CUDART): $(CUDART_OBJECTS) $(BUILD)/libcowarp.a $(CUDART_EXPORTS)
	$(call announce,LINK)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(CUDART_EXPORTS) \
	    -Wl,-z,defs,-z,nodelete $(CUDART_OBJECTS) $(BUILD)/libcowarp.a $(LDLIBS) -o $@
