#include "frontend/cuda/private_tables.h"

#include "frontend/base/say.h"
#include "frontend/cuda/linkage.h"
#include "frontend/cuda/process.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

// By how the file's name starts. Those with no product are compilers, which ask only in order to
// cache their output, and carry on without.
static const struct library {
    const char *prefix, *product;
} libraries[] = {
    {"libnvrtc", NULL},          {"libnvJitLink", NULL},
    {"libnvvm", NULL},           {"libcublas", "cuBLAS"},
    {"libcudnn", "cuDNN"},       {"libcudss", "cuDSS"},
    {"libcufft", "cuFFT"},       {"libcurand", "cuRAND's host API"},
    {"libcusolver", "cuSOLVER"}, {"libcusparse", "cuSPARSE"},
    {"libcutensor", "cuTENSOR"}, {"libnccl", "NCCL"},
    {"libnpp", "NPP"},           {"libnvinfer", "TensorRT"},
    {"libnvjpeg", "nvJPEG"},
};

static const struct library *library_named(const char *file)
{
    for (size_t i = 0; i < CW_COUNT_OF(libraries); i++)
        if (strncmp(file, libraries[i].prefix, strlen(libraries[i].prefix)) == 0)
            return &libraries[i];
    return NULL;
}

cw_result cw_private_table_refuse(const char *call, const void *caller, const void **table)
{
    static atomic_bool said;
    if (table)
        *table = NULL;
    Dl_info object;
    const char *path = dladdr(caller, &object) ? object.dli_fname : "";
    const struct library *library = library_named(basename(path));
    if (library && !library->product)
        return CW_CUDA_NOT_SUPPORTED;

    cw_error error;
    if (library) {
        cw_fail(&error,
                "the program calls %s (%s), a closed library that needs NVIDIA's driver and its "
                "own machine code, and so cannot be run",
                library->product, basename(path));
        cw_process_refuse(&error);
    }
    cw_linkage linkage = cw_linkage_read(path);
    if (!cw_linkage_check(&linkage, false, path, &error))
        cw_process_refuse(&error);
    if (!atomic_exchange(&said, true))
        cw_say("%s is not supported. The static CUDA runtime needs it: leave it unstripped and "
               "use --redirect-static, or rebuild with `nvcc -cudart shared`. So do closed "
               "libraries such as cuBLAS and "
               "cuDNN, which cannot be run",
               call);
    return CW_CUDA_NOT_SUPPORTED;
}
