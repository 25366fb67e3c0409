// A host whose links can be disturbed at a known point. Once it is connected it prints "ready" and
// waits for a file named "cue". Then it runs the kernel that its argument names. After a fault, it
// stays until the file is removed.
#include <cstdio>
#include <cstring>
#include <unistd.h>

enum { WORDS = 1 << 18, THREADS = 256 };

// Touches more memory than the small GPU's L2 holds.
__global__ void sweep(unsigned *words)
{
    words[blockIdx.x * THREADS + threadIdx.x] += 1;
}

// Never ends, and never touches memory.
__global__ void spin()
{
    while (clock64() >= 0)
        continue;
}

int main(int argc, char **argv)
{
    unsigned *words, last = 0;
    if (argc != 2 || cudaMalloc(&words, WORDS * sizeof *words) != cudaSuccess)
        return 2;
    cudaMemset(words, 0, WORDS * sizeof *words);
    sweep<<<WORDS / THREADS, THREADS>>>(words);
    cudaDeviceSynchronize();
    puts("ready");
    fflush(stdout);
    while (access("cue", F_OK) != 0)
        usleep(5000);

    if (strcmp(argv[1], "spin") == 0)
        spin<<<1, THREADS>>>();
    else
        sweep<<<WORDS / THREADS, THREADS>>>(strcmp(argv[1], "fault") == 0 ? nullptr : words);
    cudaMemcpy(&last, words + WORDS - 1, sizeof last, cudaMemcpyDeviceToHost);
    while (strcmp(argv[1], "fault") == 0 && access("cue", F_OK) == 0)
        usleep(5000);
    printf("last %u\n", last);
    return 0;
}
