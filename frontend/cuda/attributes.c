#include "frontend/cuda/attributes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cw_attribute_value(const cw_device_facts *gpu, cw_attribute attribute)
{
    const uint64_t values[CW_ATTRIBUTE_END] = {
#define X(name, number, runtime_name, value) [number] = (value),
        CW_ATTRIBUTES(X) CW_DRIVER_ATTRIBUTES(X)
#undef X
    };
    return (int)cw_min(values[attribute], INT32_MAX);
}

cw_result cw_attribute_get(const cw_device_facts *gpu, int attribute, int *value)
{
    if (!value || attribute < 1 || attribute >= CW_ATTRIBUTE_END)
        return CW_CUDA_INVALID_VALUE;
    *value = cw_attribute_value(gpu, (cw_attribute)attribute);
    return CW_CUDA_SUCCESS;
}

cw_result cw_bus_id_print(uint32_t gpu, char *text, int room)
{
    if (!text || room <= 0)
        return CW_CUDA_INVALID_VALUE;
    (void)snprintf(text, (size_t)room, "0000:%02X:00.0", gpu);
    return CW_CUDA_SUCCESS;
}

// The text is [domain:]bus:device[.function].
cw_result cw_bus_id_find(uint32_t gpu_count, int *device, const char *text)
{
    if (!device || !text || !strchr(text, ':') || text[strspn(text, "0123456789abcdefABCDEF:.")])
        return CW_CUDA_INVALID_VALUE;
    const char *bus = strchr(text, ':') == strrchr(text, ':') ? text : strchr(text, ':') + 1;
    char *rest;
    const unsigned long number = strtoul(bus, &rest, 16);
    if (number >= gpu_count || text + strspn(text, "0:") < bus || rest[strspn(rest, "0:.")])
        return CW_CUDA_INVALID_DEVICE;
    *device = (int)number;
    return CW_CUDA_SUCCESS;
}

void cw_uuid_of(uint32_t gpu, char uuid[16])
{
    memset(uuid, 0, 16);
    uuid[15] = (char)gpu;
}
