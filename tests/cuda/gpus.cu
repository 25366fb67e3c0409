// Programs for two GPUs or more. One whose name begins with `bad` ends in a fault, and one with
// `stuck` never ends.
#include "scenario.h"

#include <cuda.h>
#include <string.h>
#include <thread>

#define DRIVER(call) EXPECT((call) == CUDA_SUCCESS)

enum { COUNT = 8192, BYTES = COUNT * sizeof(int), BLOCKS = COUNT / 256 };

__device__ int variable = 5;
__managed__ int shared_variable = 1;

__global__ void number(int *to, int first)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = first + i;
}

__global__ void add(int *to, const int *from, int amount)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + amount;
}

__global__ void idle(long long cycles)
{
    for (long long end = clock64() + cycles; clock64() < end;)
        __nanosleep(500);
}

static int *allocate_on(int gpu, size_t count = COUNT)
{
    CUDA(cudaSetDevice(gpu));
    int *memory = device_filled<int>(count, 0);
    CUDA(cudaDeviceSynchronize());
    return memory;
}

static int *numbered_on(int gpu, int first)
{
    int *memory = allocate_on(gpu);
    number<<<BLOCKS, 256>>>(memory, first);
    CUDA(cudaDeviceSynchronize());
    return memory;
}

static void expect_numbered(const int *memory, int first)
{
    std::vector<int> got(COUNT);
    CUDA(cudaMemcpy(got.data(), memory, BYTES, cudaMemcpyDefault));
    for (int i = 0; i < COUNT; i++)
        expect_equal("value", i, got[i], first + i);
}

// Leaves GPU 0 chosen.
static void join()
{
    for (int gpu : {1, 0}) {
        CUDA(cudaSetDevice(gpu));
        CUDA(cudaDeviceEnablePeerAccess(!gpu, 0));
    }
}

SCENARIO(each_is_described)
{
    int count, value, chosen;
    cudaDeviceProp first, second;
    CUDA(cudaGetDeviceCount(&count));
    REFUSED(cudaSetDevice(count), cudaErrorInvalidDevice);
    CUDA(cudaGetDeviceProperties(&first, 0));
    CUDA(cudaGetDeviceProperties(&second, 1));
    CUDA(cudaGetDevice(&chosen));
    EXPECT(chosen == 0 && first.pciBusID != second.pciBusID);
    EXPECT(memcmp(&first.uuid, &second.uuid, sizeof first.uuid));
    char bus[20];
    CUDA(cudaDeviceGetPCIBusId(bus, sizeof bus, 1));
    CUDA(cudaDeviceGetByPCIBusId(&value, bus));
    EXPECT(value == 1);
    for (int peer : {0, 1}) {
        CUDA(cudaDeviceCanAccessPeer(&value, 0, peer));
        EXPECT(value == peer);
    }
    CUDA(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrNativeAtomicSupported, 1, 0));
    EXPECT(value == 1);
    REFUSED(cudaDeviceEnablePeerAccess(0, 0), cudaErrorInvalidDevice);
    REFUSED(cudaDeviceDisablePeerAccess(1), cudaErrorPeerAccessNotEnabled);
    CUDA(cudaDeviceEnablePeerAccess(1, 0));
    REFUSED(cudaDeviceEnablePeerAccess(1, 0), cudaErrorPeerAccessAlreadyEnabled);
}

__global__ void raise_variable(int amount)
{
    variable += amount;
    printf("%s", "");
}

SCENARIO(each_has_its_own_memory_variables_and_limits)
{
    size_t free_bytes[2], total, heap;
    cudaPointerAttributes where;
    CUDA(cudaPointerGetAttributes(&where, allocate_on(1, 1 << 20)));
    EXPECT(where.device == 1 && where.type == cudaMemoryTypeDevice);
    CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20));
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        CUDA(cudaMemGetInfo(&free_bytes[gpu], &total));
        CUDA(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
        EXPECT((heap == 1 << 20) == gpu);
        raise_variable<<<1, 1>>>(10 + gpu);
    }
    EXPECT(free_bytes[0] >= free_bytes[1] + (4 << 20));
    for (int gpu : {0, 1}) {
        int value;
        CUDA(cudaSetDevice(gpu));
        CUDA(cudaMemcpyFromSymbol(&value, variable, sizeof value));
        EXPECT(value == 15 + gpu);
    }
}

SCENARIO(each_thread_has_its_own_choice)
{
    CUDA(cudaSetDevice(1));
    int chosen = -1;
    std::thread([&] { CUDA(cudaGetDevice(&chosen)); }).join();
    EXPECT(chosen == 0);
}

static void copy_in_every_way()
{
    int *source = numbered_on(0, 7), *targets[] = {allocate_on(1), allocate_on(1), allocate_on(0)};
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaMemcpyPeer(targets[0], 1, source, 0, BYTES));
    CUDA(cudaMemcpy2DAsync(targets[1], 256, source, 256, 256, BYTES / 256, cudaMemcpyDefault,
                           stream));
    CUDA(cudaMemcpyAsync(targets[2], targets[1], BYTES, cudaMemcpyDeviceToDevice, stream));
    CUDA(cudaDeviceSynchronize());
    for (int *target : targets)
        expect_numbered(target, 7);
}

SCENARIO(copies_go_through_the_host_without_peer_access)
{
    copy_in_every_way();
}

SCENARIO(copies_go_straight_with_peer_access)
{
    join();
    copy_in_every_way();
}

SCENARIO(a_peer_copy_follows_the_work_of_both)
{
    join();
    int *source = allocate_on(0), *target = allocate_on(1);
    idle<<<1, 1>>>(30000);
    number<<<BLOCKS, 256>>>(target, 1);
    CUDA(cudaSetDevice(0));
    number<<<BLOCKS, 256>>>(source, 2);
    CUDA(cudaMemcpyPeer(target, 1, source, 0, BYTES));
    CUDA(cudaSetDevice(1));
    add<<<BLOCKS, 256>>>(target, target, 10);
    expect_numbered(target, 12);
}

SCENARIO(kernels_load_and_store_each_others_memory)
{
    int *early = numbered_on(1, 3);
    join();
    int *late = allocate_on(1), *own = allocate_on(0);
    add<<<BLOCKS, 256>>>(own, early, 1);
    add<<<BLOCKS, 256>>>(late, own, 1);
    CUDA(cudaDeviceSynchronize());
    expect_numbered(late, 5);
}

__global__ void count(int *counter, int *tickets)
{
    tickets[atomicAdd_system(counter, 1)]++;
}

SCENARIO(atomics_from_both_lose_nothing)
{
    join();
    int *counter = allocate_on(1), *tickets = allocate_on(0);
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        count<<<8, 64>>>(counter, tickets);
    }
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        CUDA(cudaDeviceSynchronize());
    }
    EXPECT(to_host(counter, 1)[0] == 1024);
    EXPECT(to_host(tickets, 1024) == std::vector<int>(1024, 1));
}

__global__ void rally(volatile int *mine, volatile int *theirs, int first)
{
    for (int ball = first; ball < 20; ball += 2) {
        while (*mine != ball)
            continue;
        *theirs = ball + 1;
    }
}

SCENARIO(two_running_kernels_hand_a_counter_back_and_forth)
{
    join();
    int *courts[] = {allocate_on(0), allocate_on(1)};
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        rally<<<1, 1>>>(courts[gpu], courts[!gpu], gpu);
    }
    CUDA(cudaDeviceSynchronize());
    EXPECT(to_host(courts[0], 1)[0] == 20);
}

__global__ void chase(const int *links, int *out, int steps)
{
    int at = 0;
    for (int i = 0; i < steps; i++)
        at = __ldcg(&links[at]);
    *out = at;
}

// The kernels after the first take 10 and 110 steps in their own memory, and then in the other's.
SCENARIO(loads_are_timed)
{
    join();
    int *far = numbered_on(1, 32), *near = numbered_on(0, 32), *out = allocate_on(0);
    for (const int *links : {near, far})
        for (int steps : {10, 110})
            chase<<<1, 1>>>(links, out, steps);
    EXPECT(to_host(out, 1)[0] == 110 * 32);
}

SCENARIO(a_copy_is_timed)
{
    enum { LARGE = 8 << 20 };
    join();
    int *target = allocate_on(1, LARGE / 4), *source = allocate_on(0, LARGE / 4);
    cudaEvent_t before, after;
    float milliseconds;
    CUDA(cudaEventCreate(&before));
    CUDA(cudaEventCreate(&after));
    CUDA(cudaEventRecord(before));
    CUDA(cudaMemcpyPeerAsync(target, 1, source, 0, LARGE));
    CUDA(cudaEventRecord(after));
    CUDA(cudaEventSynchronize(after));
    CUDA(cudaEventElapsedTime(&milliseconds, before, after));
    fprintf(stderr, "%f\n", LARGE / milliseconds / 1e6);
}

SCENARIO(a_stream_waits_for_an_event_of_another_gpu)
{
    join();
    int *second = allocate_on(1), *first = allocate_on(0);
    cudaEvent_t numbered, elsewhere;
    float milliseconds;
    CUDA(cudaEventCreate(&numbered));
    idle<<<1, 1>>>(50000);
    number<<<BLOCKS, 256>>>(first, 1);
    CUDA(cudaEventRecord(numbered));
    CUDA(cudaSetDevice(1));
    REFUSED(cudaEventRecord(numbered), cudaErrorInvalidResourceHandle);
    CUDA(cudaEventCreate(&elsewhere));
    CUDA(cudaStreamWaitEvent(0, numbered));
    add<<<BLOCKS, 256>>>(second, first, 1);
    CUDA(cudaEventRecord(elsewhere));
    expect_numbered(second, 2);
    REFUSED(cudaEventElapsedTime(&milliseconds, numbered, elsewhere),
            cudaErrorInvalidResourceHandle);
}

SCENARIO(waiting_for_one_leaves_the_other_running)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    idle<<<1, 1, 0, stream>>>(400000);
    numbered_on(1, 0);
    idle<<<1, 1, 0, stream>>>(1);
    REFUSED(cudaGetLastError(), cudaErrorInvalidResourceHandle);
    REFUSED(cudaStreamQuery(stream), cudaErrorNotReady);
    CUDA(cudaStreamSynchronize(stream));
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

static int *mapped_zero()
{
    int *flag;
    CUDA(cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped));
    *flag = 0;
    return flag;
}

SCENARIO(a_gpu_does_not_wait_for_anothers_copy_of_its_memory)
{
    int *source = numbered_on(1, 3), *target = allocate_on(0), *flag = mapped_zero();
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    await<<<1, 1, 0, stream>>>(flag);
    CUDA(cudaMemcpyPeerAsync(target, 0, source, 1, BYTES, stream));
    CUDA(cudaSetDevice(1));
    CUDA(cudaDeviceSynchronize());
    *flag = 1;
    CUDA(cudaStreamSynchronize(stream));
    expect_numbered(target, 3);
}

SCENARIO(one_polls_the_host_while_the_other_works)
{
    int *flag = mapped_zero();
    await<<<1, 1>>>(flag);
    CUDA(cudaSetDevice(1));
    idle<<<1, 1>>>(500000);
    number<<<1, 1>>>(flag, 1);
    CUDA(cudaSetDevice(0));
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(stuck_each_polling_the_host)
{
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        int *flags;
        CUDA(cudaHostAlloc(&flags, 1 << 16, cudaHostAllocMapped));
        await<<<1, 1>>>(&(*flags = 0));
    }
    cudaDeviceSynchronize();
}

SCENARIO(managed_and_mapped_memory_go_round)
{
    int *managed, *mapped;
    CUDA(cudaMallocManaged(&managed, BYTES));
    CUDA(cudaHostAlloc(&mapped, BYTES, cudaHostAllocPortable));
    for (int *memory : {managed, mapped}) {
        for (int i = 0; i < COUNT; i++)
            memory[i] = i;
        for (int turn = 0; turn < 5; turn++) {
            CUDA(cudaSetDevice(turn % 2));
            if (turn == 3 && memory == managed)
                CUDA(cudaMemPrefetchAsync(memory, BYTES, {cudaMemLocationTypeDevice, 1}, 0));
            add<<<BLOCKS, 256>>>(memory, memory, 1);
            CUDA(cudaDeviceSynchronize());
        }
        EXPECT(memory[COUNT - 1] == COUNT + 4);
        expect_numbered(memory, 5);
    }
}

__global__ void double_shared_variable()
{
    shared_variable *= 2;
}

SCENARIO(a_managed_variable_is_one_for_all)
{
    for (int gpu : {1, 0, 1}) {
        CUDA(cudaSetDevice(gpu));
        double_shared_variable<<<1, 1>>>();
        CUDA(cudaDeviceSynchronize());
        shared_variable++;
    }
    EXPECT(shared_variable == 15);
}

SCENARIO(a_reset_spares_the_other)
{
    join();
    int *kept = numbered_on(0, 4), *lost = numbered_on(1, 0);
    CUDA(cudaDeviceReset());
    REFUSED(cudaFree(lost), cudaErrorInvalidValue);
    int *fresh = allocate_on(1);
    CUDA(cudaDeviceEnablePeerAccess(0, 0));
    add<<<BLOCKS, 256>>>(fresh, kept, 1);
    expect_numbered(fresh, 5);
}

SCENARIO(a_pool_is_opened_to_a_peer)
{
    cudaMemPool_t pool;
    int *pooled, *own = allocate_on(0);
    const cudaMemAccessDesc rule = {{cudaMemLocationTypeDevice, 0},
                                    cudaMemAccessFlagsProtReadWrite};
    CUDA(cudaDeviceGetDefaultMemPool(&pool, 1));
    CUDA(cudaMemPoolSetAccess(pool, &rule, 1));
    CUDA(cudaSetDevice(1));
    CUDA(cudaMallocAsync(&pooled, BYTES, 0));
    number<<<BLOCKS, 256>>>(pooled, 9);
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaSetDevice(0));
    add<<<BLOCKS, 256>>>(own, pooled, 1);
    expect_numbered(own, 10);
}

SCENARIO(a_graph_spans_both)
{
    join();
    cudaStream_t streams[2];
    cudaEvent_t events[2];
    int *memory[2];
    for (int gpu : {1, 0}) {
        memory[gpu] = numbered_on(gpu, 0);
        CUDA(cudaStreamCreate(&streams[gpu]));
        CUDA(cudaEventCreate(&events[gpu]));
    }
    CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    for (int gpu : {0, 1}) {
        CUDA(cudaSetDevice(gpu));
        add<<<BLOCKS, 256, 0, streams[gpu]>>>(memory[gpu], memory[!gpu], 1);
        CUDA(cudaEventRecord(events[gpu], streams[gpu]));
        CUDA(cudaStreamWaitEvent(streams[!gpu], events[gpu]));
    }
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaSetDevice(0));
    CUDA(cudaStreamEndCapture(streams[0], &graph));
    CUDA(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 3; i++)
        CUDA(cudaGraphLaunch(executable, streams[0]));
    CUDA(cudaStreamSynchronize(streams[0]));
    expect_numbered(memory[1], 6);
}

__global__ void fetch(int *to, cudaTextureObject_t texture)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = tex1D<int>(texture, i);
}

SCENARIO(the_second_has_arrays_and_textures)
{
    int *source = numbered_on(0, 6), *target = allocate_on(1);
    cudaResourceDesc resource = {cudaResourceTypeArray};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    const cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    CUDA(cudaMallocArray(&resource.res.array.array, &format, COUNT));
    CUDA(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, source, BYTES, BYTES, 1,
                             cudaMemcpyDefault));
    CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    fetch<<<BLOCKS, 256>>>(target, texture);
    expect_numbered(target, 6);
    CUDA(cudaSetDevice(0));
    REFUSED(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr),
            cudaErrorNotSupported);
}

SCENARIO(the_driver_has_a_context_on_each)
{
    CUcontext contexts[2];
    CUdeviceptr memory[2];
    CUdevice device;
    DRIVER(cuInit(0));
    for (int gpu : {0, 1}) {
        DRIVER(cuDevicePrimaryCtxRetain(&contexts[gpu], gpu));
        DRIVER(cuCtxPushCurrent(contexts[gpu]));
        DRIVER(cuMemAlloc(&memory[gpu], BYTES));
        number<<<BLOCKS, 256>>>((int *)memory[gpu], gpu);
    }
    DRIVER(cuCtxEnablePeerAccess(contexts[0], 0));
    DRIVER(cuMemcpyPeer(memory[0], contexts[0], memory[1], contexts[1], BYTES));
    DRIVER(cuCtxPopCurrent(nullptr));
    DRIVER(cuCtxGetDevice(&device));
    EXPECT(device == 0);
    expect_numbered((int *)memory[0], 1);
}

static int *mapped_on_the_second(CUmemAccess_flags access_of_the_first)
{
    const CUmemLocation second = {CU_MEM_LOCATION_TYPE_DEVICE, 1};
    const CUmemAllocationProp wanted = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, second};
    const CUmemAccessDesc rules[] = {{second, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
                                     {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, access_of_the_first}};
    CUmemGenericAllocationHandle physical;
    CUdeviceptr address;
    CUDA(cudaSetDevice(1));
    DRIVER(cuMemAddressReserve(&address, 2 << 20, 0, 0, 0));
    DRIVER(cuMemCreate(&physical, 2 << 20, &wanted, 0));
    DRIVER(cuMemMap(address, 2 << 20, 0, physical, 0));
    DRIVER(cuMemSetAccess(address, 2 << 20, rules, 2));
    CUDA(cudaSetDevice(0));
    return (int *)address;
}

SCENARIO(virtual_memory_is_opened_to_a_peer)
{
    int *memory = mapped_on_the_second(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    number<<<BLOCKS, 256>>>(memory, 8);
    expect_numbered(memory, 8);
}

static void fault_in(int *memory)
{
    CUDA(cudaSetDevice(0));
    number<<<1, 32>>>(memory, 0);
    REFUSED(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

SCENARIO(bad_without_peer_access)
{
    fault_in(allocate_on(1));
}

SCENARIO(bad_after_peer_access)
{
    join();
    CUDA(cudaDeviceDisablePeerAccess(1));
    fault_in(allocate_on(1));
}

SCENARIO(bad_after_the_peer_frees)
{
    join();
    int *memory = allocate_on(1);
    CUDA(cudaFree(memory));
    fault_in(memory);
}

SCENARIO(bad_with_access_for_reading)
{
    fault_in(mapped_on_the_second(CU_MEM_ACCESS_FLAGS_PROT_READ));
}

SCENARIO(bad_just_beyond_a_peers_allocation)
{
    join();
    int *far = allocate_on(1, 32), *own = allocate_on(0);
    add<<<1, 32>>>(own, far + 256, 0);
    REFUSED(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

SCENARIO(bad_while_the_other_waits_for_it)
{
    int *flag = allocate_on(1);
    await<<<1, 1>>>(flag);
    fault_in(flag);
}
