// Entry points of the linker. It takes one input, and its output is that input, which the calls
// that load a module accept as they would a cubin.
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/driver/jit_options.h"
#include "frontend/cuda/libraries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// CUjitInputType: a cubin, PTX and a fat binary, then those that cannot be taken.
enum { INPUT_FAT_BINARY = 2, INPUT_TYPES = 6 };

typedef struct link_state {
    cw_extent handle;
    char *image; // with a NUL after it
    size_t bytes;
} link_state;

static cw_index links;

static cw_result create(cw_context *context, cw_handle *link)
{
    if (!link)
        return CW_CUDA_INVALID_VALUE;
    const link_state *state = cw_index_add(&links, cw_handle_new(context), sizeof *state);
    return state ? cw_cu_give_wide(link, state->handle.start) : CW_CUDA_NO_MEMORY;
}

static cw_result destroy(cw_handle link)
{
    link_state *state = cw_index_find(&links, link);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    free(state->image);
    cw_index_remove(&links, state);
    return CW_CUDA_SUCCESS;
}

// Makes room for an input, if the link can take it.
static cw_result reserve(link_state *state, unsigned type, size_t bytes)
{
    static atomic_bool said_type, said_second;
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    if (type >= INPUT_TYPES || bytes == 0)
        return CW_CUDA_INVALID_VALUE;
    if (type > INPUT_FAT_BINARY)
        return cw_cu_unsupported("linking an object file, an archive or NVVM IR", &said_type);
    if (state->image)
        return cw_cu_unsupported("linking more than one input", &said_second);
    state->image = bytes <= CW_MAX_MODULE_BYTES ? calloc(bytes + 1, 1) : NULL;
    state->bytes = bytes;
    return state->image ? CW_CUDA_SUCCESS : CW_CUDA_NO_MEMORY;
}

static cw_result add_data(cw_handle link, unsigned type, const void *data, size_t bytes)
{
    link_state *state = cw_index_find(&links, link);
    cw_result result = data ? reserve(state, type, bytes) : CW_CUDA_INVALID_VALUE;
    if (!result)
        memcpy(state->image, data, bytes);
    return result;
}

static cw_result add_open_file(link_state *state, unsigned type, FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return CW_CUDA_FILE_NOT_FOUND;
    cw_result result = reserve(state, type, (size_t)status.st_size);
    if (result || fread(state->image, state->bytes, 1, file) == 1)
        return result;
    free(state->image);
    state->image = NULL;
    return CW_CUDA_FILE_NOT_FOUND;
}

static cw_result add_file(cw_handle link, unsigned type, const char *path)
{
    if (!path)
        return CW_CUDA_INVALID_VALUE;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return CW_CUDA_FILE_NOT_FOUND;
    cw_result result = add_open_file(cw_index_find(&links, link), type, file);
    (void)fclose(file);
    return result;
}

// The size counts the NUL, so that PTX survives being copied.
static cw_result complete(cw_context *context, cw_handle link, void **image, size_t *bytes)
{
    const link_state *state = cw_index_find(&links, link);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    if (!image || !state->image)
        return CW_CUDA_INVALID_VALUE;
    *image = state->image;
    if (bytes)
        *bytes = state->bytes + 1;
    return cw_library_check(context, state->image, state->bytes);
}

#define OPTIONS unsigned count, const unsigned *names, void **values
#define OPTIONS_ENTRY(name, parameters, call)                            \
    CW_EXPORT cw_result name parameters                                  \
    {                                                                    \
        cw_result result = cw_cu_jit_options(count, names, values);      \
        CW_CU_RETURN_LOCKED(CW_NEEDS_CONTEXT, result ? result : (call)); \
    }

// clang-format off
OPTIONS_ENTRY(cuLinkCreate_v2, (OPTIONS, cw_handle *link), create(context, link))

OPTIONS_ENTRY(cuLinkAddData_v2,
    (cw_handle link, unsigned type, const void *data, size_t bytes,
     __attribute__((unused)) const char *name, OPTIONS),
    add_data(link, type, data, bytes))

OPTIONS_ENTRY(cuLinkAddFile_v2, (cw_handle link, unsigned type, const char *path, OPTIONS),
    add_file(link, type, path))

CW_CU_ENTRY(cuLinkComplete, INIT, (cw_handle link, void **image, size_t *bytes),
    complete(context, link, image, bytes))

CW_CU_ENTRY(cuLinkDestroy, INIT, (cw_handle link), destroy(link))

CW_CU_ALIAS(cuLinkCreate, cuLinkCreate_v2)
CW_CU_ALIAS(cuLinkAddData, cuLinkAddData_v2)
CW_CU_ALIAS(cuLinkAddFile, cuLinkAddFile_v2)
// clang-format on
