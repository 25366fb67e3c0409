// A product of two 16x16 matrices as hand-written kernels make it: ldmatrix feeds mma.sync, and
// movmatrix and stmatrix store the transpose of the result. One elected lane copies it out.
#include "../workloads/check.h"

#include <cuda_fp16.h>

enum { SIDE = 16, ELEMENTS = SIDE * SIDE, PITCH = SIDE + 8 };

typedef __half Tile[SIDE][PITCH];

// Four 8x8 blocks, down and then across.
__device__ unsigned row_address(Tile &tile)
{
    return (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x % 16][threadIdx.x / 16 * 8]);
}

__device__ bool is_elected()
{
    unsigned elected;
    asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}"
                 : "=r"(elected));
    return elected;
}

__global__ void transposed_product(const float *left, const float *right, float *result)
{
    __shared__ __align__(16) Tile tiles[3];
    for (int i = threadIdx.x; i < ELEMENTS; i += warpSize) {
        tiles[0][i / SIDE][i % SIDE] = __float2half(left[i]);
        tiles[1][i / SIDE][i % SIDE] = __float2half(right[i]);
    }
    __syncwarp();
    unsigned a[4], b[4], d[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "r"(row_address(tiles[0]))
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                 : "r"(row_address(tiles[1]))
                 : "memory");
    for (int i = 0; i < 4; i += 2)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, "
                     "{%2, %3, %4, %5}, {%6, %7}, {%8, %8};"
                     : "=r"(d[i]), "=r"(d[i + 1])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[i]), "r"(b[i + 1]),
                       "r"(0));
    for (unsigned &block : d)
        asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(block));
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(row_address(tiles[2])), "r"(d[0]), "r"(d[2]), "r"(d[1]), "r"(d[3])
                 : "memory");
    __syncwarp();
    if (is_elected())
        for (int i = 0; i < ELEMENTS; i++)
            atomicAdd(&result[i], __half2float(tiles[2][i / SIDE][i % SIDE]));
}

int main(int argc, char **argv)
{
    start("matrices", argc, argv, 1, 1, 1);
    // Small integers, whose sums of products are exact in half precision.
    std::vector<float> left(ELEMENTS), right(ELEMENTS);
    for (int i = 0; i < ELEMENTS; i++) {
        left[i] = random_below(17) - 8;
        right[i] = random_below(17) - 8;
    }
    float *result = device_filled<float>(ELEMENTS, 0);
    transposed_product<<<1, 32>>>(to_device(left), to_device(right), result);
    std::vector<float> got = to_host(result, ELEMENTS);
    for (int i = 0; i < ELEMENTS; i++) {
        float sum = 0;
        for (int k = 0; k < SIDE; k++)
            sum += left[i % SIDE * SIDE + k] * right[k * SIDE + i / SIDE];
        expect_close("product", i, got[i], sum, 0);
    }
    return pass();
}
