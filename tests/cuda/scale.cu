// Runs of real size. SCALE in the environment multiplies the launches and the blocks.
#include "scenario.h"

#include <cuda_pipeline.h>

static const int scale = getenv("SCALE") ? atoi(getenv("SCALE")) : 1;

__global__ void count(unsigned *total)
{
    if (threadIdx.x == 0)
        atomicAdd(total, 1);
}

SCENARIO(many_blocks)
{
    unsigned *total = device_filled<unsigned>(1, 0);
    count<<<10000 * scale, 32>>>(total);
    EXPECT(to_host(total, 1)[0] == 10000U * scale);
}

SCENARIO(many_launches)
{
    unsigned *total = device_filled<unsigned>(1, 0);
    for (int i = 0; i < 1000 * scale; i++)
        count<<<1, 32>>>(total);
    EXPECT(to_host(total, 1)[0] == 1000U * scale);
}

__global__ void mark(size_t *words, size_t stride)
{
    words[threadIdx.x * stride] = threadIdx.x * stride;
}

SCENARIO(nearly_all_of_memory)
{
    size_t free_bytes, total_bytes, *words, last;
    CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
    const size_t stride = (free_bytes - (1 << 20)) / sizeof *words / 32;
    CUDA(cudaMalloc(&words, 32 * stride * sizeof *words));
    CUDA(cudaMemset(words, 0, 32 * stride * sizeof *words));
    mark<<<1, 32>>>(words, stride);
    CUDA(cudaMemcpy(&last, words + 31 * stride, sizeof last, cudaMemcpyDeviceToHost));
    EXPECT(last == 31 * stride);
}

__global__ void walk(unsigned *links, int steps)
{
    unsigned at = threadIdx.x;
    for (int i = 0; i < steps; i++)
        at = __ldcg(&links[at % 1024]) + at + 32;
    links[1024 + threadIdx.x] = at;
}

SCENARIO(one_warp)
{
    unsigned *links = device_filled<unsigned>(2048, 0);
    walk<<<1, 32>>>(links, 10000 * scale);
    EXPECT(to_host(links + 1024, 1)[0] == 320000U * scale);
}

__global__ void nap(long long cycles)
{
    for (const long long end = clock64() + cycles; clock64() < end;)
        __nanosleep(1000000);
}

SCENARIO(cycles_beyond_32_bits)
{
    nap<<<1, 1>>>(5000000000);
    CUDA(cudaDeviceSynchronize());
}

__global__ void fill(int *words, int value)
{
    words[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void twice(int *words, volatile int *on_host, int *managed)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] *= 2;
    if (i < 32)
        managed[i] += on_host[i];
}

// Kernels 1, 3 and 5 are `fill`, and the others `twice`, which also uses the host's memory.
SCENARIO(kernels_build_on_each_other)
{
    enum { COUNT = 8192 };
    int *words, *on_host, *managed;
    CUDA(cudaMalloc(&words, COUNT * sizeof *words));
    CUDA(cudaHostAlloc(&on_host, 32 * sizeof *words, cudaHostAllocMapped));
    CUDA(cudaMallocManaged(&managed, 32 * sizeof *words));
    for (int i = 0; i < 32; i++)
        managed[i] = on_host[i] = i;
    for (int round = 1; round <= 3; round++) {
        fill<<<COUNT / 256, 256>>>(words, round);
        twice<<<COUNT / 256, 256>>>(words, on_host, managed);
    }
    EXPECT(to_host(words, COUNT) == std::vector<int>(COUNT, 6) && managed[31] == 4 * 31);
}

enum way { PLAINLY, BY_COPY, BY_TEXTURE };

__global__ void read_all(const int *words, cudaTextureObject_t texture, way how, int *never)
{
    __shared__ int staged[256];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    int *word = staged + threadIdx.x;
    if (how == BY_COPY) {
        __pipeline_memcpy_async(word, words + i, sizeof *word);
        __pipeline_commit();
        __pipeline_wait_prior(0);
    } else {
        *word = how == PLAINLY ? words[i] : tex1Dfetch<int>(texture, i);
    }
    if (*word == 7)
        *never = 1;
}

static void read_twice(way how)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    auto &linear = resource.res.linear;
    linear = {nullptr, cudaCreateChannelDesc<int>(), 8192 * sizeof(int)};
    CUDA(cudaMalloc(&linear.devPtr, linear.sizeInBytes));
    const cudaTextureDesc plain = {};
    cudaTextureObject_t texture;
    CUDA(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
    for (int i = 0; i < 2; i++)
        read_all<<<32, 256>>>((int *)linear.devPtr, texture, how, nullptr);
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(loads_read_twice)
{
    read_twice(PLAINLY);
}

SCENARIO(copies_read_twice)
{
    read_twice(BY_COPY);
}

SCENARIO(textures_read_twice)
{
    read_twice(BY_TEXTURE);
}

__global__ void pass_on(volatile int *ball, int first)
{
    for (int turn = first; turn < 10; turn += 2) {
        while (*ball != turn)
            continue;
        *ball = turn + 1;
    }
}

SCENARIO(two_kernels_wait_for_each_other)
{
    int *ball = device_filled<int>(1, 0);
    for (int first : {0, 1}) {
        cudaStream_t stream;
        CUDA(cudaStreamCreate(&stream));
        pass_on<<<1, 1, 0, stream>>>(ball, first);
    }
    EXPECT(to_host(ball, 1)[0] == 10);
}
