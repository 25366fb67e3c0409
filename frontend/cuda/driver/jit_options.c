#include "frontend/cuda/driver/jit_options.h"

#include "frontend/cuda/driver/entry.h"

typedef enum role {
    IGNORED,    // about debugging, the target or the compiler's own work
    LOG,        // a buffer, whose size is the next option in the numbering
    REPORT,     // an amount that the compiler gives back
    UNLESS_SET, // refused unless it is 0
} role;

// Indexed by CUjit_option. Those with no name are IGNORED.
static const struct {
    role role;
    const char *name;
} options[] = {
    [0] = {UNLESS_SET, "CU_JIT_MAX_REGISTERS"},
    [1] = {UNLESS_SET, "CU_JIT_THREADS_PER_BLOCK"},
    [2] = {REPORT, "CU_JIT_WALL_TIME"},
    [3] = {LOG, "CU_JIT_INFO_LOG_BUFFER"},
    [4] = {REPORT, "CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES"},
    [5] = {LOG, "CU_JIT_ERROR_LOG_BUFFER"},
    [6] = {REPORT, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES"},
    [14] = {UNLESS_SET, "CU_JIT_CACHE_MODE"},
    [19] = {UNLESS_SET, "CU_JIT_GLOBAL_SYMBOL_COUNT"},
    [20] = {UNLESS_SET, "CU_JIT_LTO"},
    [31] = {UNLESS_SET, "CU_JIT_MIN_CTA_PER_SM"},
    [32] = {UNLESS_SET, "CU_JIT_MAX_THREADS_PER_BLOCK"},
    [34] = {IGNORED, "CU_JIT_SPLIT_COMPILE"},
};

// A number is stored in the pointer itself.
static unsigned number_in(const void *value)
{
    return (unsigned)(uintptr_t)value;
}

static bool is_set(unsigned name, unsigned count, const unsigned *names, void *const *values)
{
    for (unsigned i = 0; i < count; i++)
        if (names[i] == name)
            return number_in(values[i]);
    return false;
}

cw_result cw_cu_jit_options(unsigned count, const unsigned *names, void **values)
{
    static atomic_bool said[CW_COUNT_OF(options)];
    if (count && (!names || !values))
        return CW_CUDA_INVALID_VALUE;
    for (unsigned i = 0; i < count; i++) {
        unsigned name = names[i];
        if (name >= CW_COUNT_OF(options))
            return CW_CUDA_INVALID_VALUE;
        if (options[name].role == UNLESS_SET && number_in(values[i]))
            return cw_cu_unsupported(options[name].name, &said[name]);
        if (options[name].role == LOG && values[i] && is_set(name + 1, count, names, values))
            *(char *)values[i] = '\0';
    }
    for (unsigned i = 0; i < count; i++)
        if (options[names[i]].role == REPORT)
            values[i] = NULL;
    return CW_CUDA_SUCCESS;
}
