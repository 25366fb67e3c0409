// What only a simulated memory system can get wrong, for gem5. A scenario whose name starts with
// "bad" ends the run.
#include "scenario.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

template <typename T> static T *mapped(size_t count)
{
    T *words;
    CUDA(cudaHostAlloc(&words, count * sizeof(T), cudaHostAllocMapped));
    return words;
}

static char *untouched(size_t bytes)
{
    return (char *)mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static __global__ void add_one(int *words)
{
    words[blockIdx.x * blockDim.x + threadIdx.x]++;
}

SCENARIO(untouched_pages_are_read_and_written)
{
    const size_t bytes = 3 * 4096 + 100;
    char *device, *from = untouched(bytes + 7) + 7, *to = untouched(bytes + 9) + 9;
    CUDA(cudaMalloc(&device, bytes));
    CUDA(cudaMemset(device, 5, bytes));
    CUDA(cudaMemcpy(device, from, bytes - 1, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpy(to, device, bytes, cudaMemcpyDeviceToHost));
    EXPECT(!memcmp(to, from, bytes - 1) && to[bytes - 1] == 5 && !to[-1] && !to[bytes]);
    int *words = (int *)untouched(8192);
    CUDA(cudaHostRegister(words, 8192, cudaHostRegisterMapped));
    add_one<<<8, 256>>>(words);
    CUDA(cudaDeviceSynchronize());
    EXPECT(words[0] == 1 && words[2047] == 1);
}

SCENARIO(managed_pages_go_back_and_forth)
{
    int *words;
    CUDA(cudaMallocManaged(&words, 2048 * sizeof *words));
    for (int round = 0; round < 3; round++) {
        words[round] = 10;
        add_one<<<8, 256>>>(words);
        CUDA(cudaDeviceSynchronize());
    }
    EXPECT(words[0] == 13 && words[1] == 12 && words[2] == 11 && words[2047] == 3);
}

static __global__ void count_up(unsigned *count, volatile int *finished, int rounds)
{
    for (int round = 0; round < rounds; round++)
        atomicAdd_system(count, 1 << 20);
    __threadfence_system();
    *finished = 1;
}

SCENARIO(atomics_of_both_are_atomic)
{
    unsigned *count = mapped<unsigned>(64), own = 0;
    volatile int *finished = (int *)count + 32;
    *count = *finished = 0;
    count_up<<<1, 32>>>(count, finished, 10);
    for (; !*finished; own++)
        __atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);
    CUDA(cudaDeviceSynchronize());
    EXPECT(own > 100 && *count == (320U << 20) + own);
}

// The flag's line is in the I/O cache, and each of the others has to be fetched.
static __global__ void publish(volatile int *flag, int *words, int count)
{
    *flag = 0;
    __nanosleep(2000);
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        words[16 * i] = 1;
    __threadfence_system();
    __syncthreads();
    *flag = 1;
}

SCENARIO(a_flag_does_not_pass_its_data)
{
    const int count = 512;
    volatile int *flag = mapped<int>(1), *words = (int *)untouched(count * 64);
    CUDA(cudaHostRegister((int *)words, count * 64, cudaHostRegisterMapped));
    *flag = 0;
    publish<<<1, 32>>>(flag, (int *)words, count);
    while (!*flag)
        continue;
    for (int i = count; i--;)
        EXPECT(words[16 * i] == 1);
}

// Prints the nanoseconds that a copy takes to the device, and back.
SCENARIO(copies_are_timed)
{
    const size_t bytes = 512 << 10;
    char *host = mapped<char>(bytes), *device;
    CUDA(cudaMalloc(&device, bytes));
    for (const cudaMemcpyKind kind : {cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost}) {
        const bool uploads = kind == cudaMemcpyHostToDevice;
        timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        CUDA(cudaMemcpy(uploads ? device : host, uploads ? host : device, bytes, kind));
        clock_gettime(CLOCK_MONOTONIC, &end);
        printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    }
}

SCENARIO(two_threads_use_the_gpu)
{
    int *words = mapped<int>(64);
    memset(words, 0, 64 * sizeof *words);
    const auto work = [](int *own) {
        for (int i = 0; i < 3; i++) {
            add_one<<<1, 32, 0, cudaStreamPerThread>>>(own);
            CUDA(cudaStreamSynchronize(cudaStreamPerThread));
        }
    };
    std::thread other(work, words + 32);
    work(words);
    other.join();
    EXPECT(words[0] == 3 && words[63] == 3);
}

SCENARIO(bad_pointer)
{
    char *device, *host = untouched(8192);
    CUDA(cudaMalloc(&device, 8192));
    munmap(host + 4096, 4096);
    cudaMemcpy(device, host, 8192, cudaMemcpyHostToDevice);
}

static void ring(const void *mailbox)
{
    CUDA(cudaFree(nullptr));
    ioctl(open(getenv("COWARP_DOORBELL"), O_RDWR), 0x4357, mailbox);
}

SCENARIO(bad_mailbox)
{
    ring((void *)0x123400000008);
}

SCENARIO(bad_command)
{
    uint64_t mailbox[59] = {0, 1};
    memcpy(mailbox, "MAILBOX1", 8);
    mailbox[11] = 999;
    ring(mailbox);
}
