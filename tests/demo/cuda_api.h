// The few declarations of cuda_runtime_api.h that the demo needs, so that it builds with no CUDA
// toolkit. Each call returns 0 or an error.
#ifndef DEMO_CUDA_API_H
#define DEMO_CUDA_API_H

#include <stddef.h>

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

typedef struct library *cudaLibrary_t;
typedef struct kernel *cudaKernel_t;
typedef struct stream *cudaStream_t;

enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };

int cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path, void *jit_options,
                            void **jit_values, unsigned jit_count, void *library_options,
                            void **library_values, unsigned library_count);
int cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                     size_t shared_bytes, cudaStream_t stream);
int cudaMalloc(void **pointer, size_t bytes);
int cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
int cudaFree(void *pointer);
const char *cudaGetErrorString(int error);

#endif
