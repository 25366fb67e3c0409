// The device code that the driver API's tests load, as PTX, a fat binary or a cubin. It uses
// nothing from the toolkit, so that NVRTC and clang can compile it too.
#ifdef __clang__
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#endif

extern "C" {

__device__ int bias = 100;

// The first parameter leaves padding before the second.
__global__ void ramp(char step, int *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = bias + step * i;
}
}
