// Entry points of the virtual memory API.
#include "frontend/cuda/virtual_memory.h"

#include "frontend/cuda/driver/entry.h"

enum { RECOMMENDED_GRANULARITY = 1 };

static cw_result give_granularity(const cw_context *context, size_t *bytes,
                                  const cw_physical_properties *properties, unsigned option)
{
    if (!properties || option > RECOMMENDED_GRANULARITY)
        return CW_CUDA_INVALID_VALUE;
    cw_result result = cw_location_check(context, &properties->class_of.location);
    return result ? result : cw_cu_give_wide(bytes, CW_MAPPING_GRANULE);
}

#define RANGE ((cw_extent){address, bytes})

// clang-format off
CW_CU_ENTRY(cuMemGetAllocationGranularity, INIT,
    (size_t *bytes, const cw_physical_properties *properties, unsigned option),
    give_granularity(context, bytes, properties, option))

// The address that is asked for is only a hint.
CW_CU_ENTRY(cuMemAddressReserve, NO_FAULT,
    (uint64_t *address, size_t bytes, size_t alignment, __attribute__((unused)) uint64_t wanted,
     uint64_t flags),
    flags ? CW_CUDA_INVALID_VALUE : cw_addresses_reserve(context, address, bytes, alignment))

CW_CU_ENTRY(cuMemAddressFree, NO_FAULT, (uint64_t address, size_t bytes),
    cw_addresses_free(context, RANGE))

CW_CU_ENTRY(cuMemCreate, NO_FAULT,
    (uint64_t *handle, size_t bytes, const cw_physical_properties *properties, uint64_t flags),
    flags ? CW_CUDA_INVALID_VALUE : cw_physical_create(context, handle, bytes, properties))

CW_CU_ENTRY(cuMemRelease, NO_FAULT, (uint64_t handle), cw_physical_release(context, handle))

CW_CU_ENTRY(cuMemRetainAllocationHandle, NO_FAULT, (uint64_t *handle, uint64_t address),
    cw_physical_retain(context, handle, address))

CW_CU_ENTRY(cuMemGetAllocationPropertiesFromHandle, NO_FAULT,
    (cw_physical_properties *properties, uint64_t handle),
    cw_physical_describe(context, handle, properties))

CW_CU_ENTRY(cuMemMap, NO_FAULT,
    (uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags),
    offset || flags ? CW_CUDA_INVALID_VALUE : cw_mapping_add(context, RANGE, handle))

CW_CU_ENTRY(cuMemUnmap, NO_FAULT, (uint64_t address, size_t bytes),
    cw_mappings_remove(context, RANGE))

CW_CU_ENTRY(cuMemSetAccess, NO_FAULT,
    (uint64_t address, size_t bytes, const cw_access_rule *rules, size_t count),
    cw_mappings_set_access(context, RANGE, rules, count))

CW_CU_ENTRY(cuMemGetAccess, NO_FAULT, (uint64_t *flags, const cw_location *location, uint64_t address),
    cw_mapping_access(context, address, location, flags))
// clang-format on
