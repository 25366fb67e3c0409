// Work whose profile, occupancy and timeline are known. Tests find a line by its comment.
#include "scenario.h"

static __device__ __forceinline__ float twice(float value)
{
    return value + value; // inlined
}

static __device__ __forceinline__ float twice_and_one(float value)
{
    return __fadd_rn(twice(value), 1);
}

extern "C" __global__ void costly(const float *in, float *out)
{
    __shared__ float words[32 * 32];
    const int lane = threadIdx.x;
    const float near = in[lane];          // together
    const float far = in[32 + 32 * lane]; // apart
    words[32 * lane] = near * far;        // one bank
    __syncthreads();
    out[lane] = twice_and_one(words[(lane + 1) % 32 * 32]); // call
}

extern "C" __global__ void plain(float *out)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

static float *floats(size_t count)
{
    float *memory;
    CUDA(cudaMalloc(&memory, count * sizeof(float)));
    return memory;
}

// The reset unloads the code in between.
SCENARIO(three_launches)
{
    for (int launches = 2; launches; launches--) {
        for (int i = 0; i < launches; i++)
            costly<<<1, 32>>>(floats(2048), floats(32));
        CUDA(cudaDeviceReset());
    }
}

SCENARIO(each_limiter)
{
    float *out = floats(1 << 18);
    plain<<<1, 256>>>(out);
    plain<<<256, 256>>>(out);
    plain<<<256, 32>>>(out);
    plain<<<256, 256, 40000>>>(out);
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(two_streams)
{
    float *out = floats(1 << 16), *other = floats(1 << 16), *host;
    cudaStream_t streams[2];
    CUDA(cudaMallocHost(&host, 1 << 18));
    for (auto &stream : streams)
        CUDA(cudaStreamCreate(&stream));
    CUDA(cudaMemcpyAsync(other, host, 1 << 18, cudaMemcpyHostToDevice, streams[0]));
    plain<<<dim3(64, 2), 512, 0, streams[1]>>>(out);
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(side_by_side)
{
    float *out = floats(1 << 18);
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream;
        CUDA(cudaStreamCreate(&stream));
        plain<<<1024, 256, 0, stream>>>(out);
    }
}

SCENARIO(to_the_host)
{
    float *out;
    CUDA(cudaMallocHost(&out, 1 << 20));
    plain<<<1024, 256>>>(out);
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(each_gpu)
{
    int count;
    CUDA(cudaGetDeviceCount(&count));
    for (int gpu = 0; gpu < count; gpu++) {
        CUDA(cudaSetDevice(gpu));
        plain<<<8 << gpu, 256>>>(floats(1 << 16));
        CUDA(cudaDeviceSynchronize());
    }
}
