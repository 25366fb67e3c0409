// Multiplies two matrices with the kernel in matmul.ptx, and checks the product on the host.
#include "tests/demo/cuda_api.h"

#include <stdio.h>
#include <stdlib.h>

enum { N = 128, TILE = 16 };

static float a[N][N], b[N][N], product[N][N];

static void check(int error)
{
    if (error) {
        printf("FAIL matmul: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

static void multiply_on_gpu(const char *ptx_path)
{
    cudaLibrary_t library;
    cudaKernel_t kernel;
    check(cudaLibraryLoadFromFile(&library, ptx_path, NULL, NULL, 0, NULL, NULL, 0));
    check(cudaLibraryGetKernel(&kernel, library, "matmul"));

    void *gpu_a, *gpu_b, *gpu_product;
    check(cudaMalloc(&gpu_a, sizeof a));
    check(cudaMalloc(&gpu_b, sizeof b));
    check(cudaMalloc(&gpu_product, sizeof product));
    check(cudaMemcpy(gpu_a, a, sizeof a, cudaMemcpyHostToDevice));
    check(cudaMemcpy(gpu_b, b, sizeof b, cudaMemcpyHostToDevice));

    unsigned n = N;
    void *arguments[] = {&gpu_a, &gpu_b, &gpu_product, &n};
    dim3 grid = {N / TILE, N / TILE, 1}, block = {TILE, TILE, 1};
    check(cudaLaunchKernel(kernel, grid, block, arguments, 0, NULL));

    check(cudaMemcpy(product, gpu_product, sizeof product, cudaMemcpyDeviceToHost));
    check(cudaFree(gpu_a));
    check(cudaFree(gpu_b));
    check(cudaFree(gpu_product));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fprintf(stderr, "usage: %s matmul.ptx\n", argv[0]);
        return 2;
    }
    // Small whole numbers, so that every sum is exact.
    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            a[row][column] = (float)((3 * row + column) % 17 - 8);
            b[row][column] = (float)((row + 5 * column) % 13 - 6);
        }
    }
    multiply_on_gpu(argv[1]);

    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[row][k] * b[k][column];
            if (product[row][column] != sum) {
                printf("FAIL matmul: [%d][%d] is %g, not %g\n", row, column, product[row][column],
                       sum);
                return EXIT_FAILURE;
            }
        }
    }
    puts("PASS matmul");
    return EXIT_SUCCESS;
}
