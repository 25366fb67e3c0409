// Heat spreads through a plate that is cut into a strip for each GPU. After each step the
// neighbours trade their edge rows. `halo [size]`, or `halo SIZE pause` to idle for a second.
#include "../workloads/check.h"

#include <unistd.h>

enum { STEPS = 6 };

__host__ __device__ static float warmed(const float *row, int x, int width)
{
    const bool is_edge = x == 0 || x == width - 1;
    return is_edge ? row[x] : ((row[x - 1] + row[x + 1]) + (row[x - width] + row[x + width])) / 4;
}

// Row 0 and the last row of a strip are its halo.
__global__ void step(float *to, const float *from, int width)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, row = (blockIdx.y + 1) * width;
    if (x < width)
        to[row + x] = warmed(from + row, x, width);
}

__global__ void send_row(float *halo, const float *edge, int width)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < width)
        halo[x] = edge[x];
}

struct strip {
    float *cells[2];
    cudaStream_t stream;
    cudaEvent_t sent[2];
};

static strip make_strip(int gpu, int gpus, const std::vector<float> &cells)
{
    strip made = {};
    CUDA(cudaSetDevice(gpu));
    for (int peer : {gpu - 1, gpu + 1})
        if (peer >= 0 && peer < gpus)
            CUDA(cudaDeviceEnablePeerAccess(peer, 0));
    CUDA(cudaStreamCreate(&made.stream));
    for (int turn = 0; turn < 2; turn++) {
        made.cells[turn] = to_device(cells);
        CUDA(cudaEventCreateWithFlags(&made.sent[turn], cudaEventDisableTiming));
    }
    CUDA(cudaDeviceSynchronize());
    return made;
}

// Rows go up by a copy and down by a kernel's stores.
static void take_step(const std::vector<strip> &strips, int turn, int width, int rows)
{
    const int gpus = (int)strips.size(), to = !turn, blocks = blocks_for(width, 64);
    for (int gpu = 0; gpu < gpus; gpu++) {
        const strip &own = strips[gpu];
        CUDA(cudaSetDevice(gpu));
        for (int peer : {gpu - 1, gpu + 1})
            if (peer >= 0 && peer < gpus)
                CUDA(cudaStreamWaitEvent(own.stream, strips[peer].sent[turn]));
        step<<<dim3(blocks, rows), 64, 0, own.stream>>>(own.cells[to], own.cells[turn], width);
        if (gpu > 0)
            CUDA(cudaMemcpyPeerAsync(strips[gpu - 1].cells[to] + (rows + 1) * width, gpu - 1,
                                     own.cells[to] + width, gpu, width * sizeof(float),
                                     own.stream));
        if (gpu + 1 < gpus)
            send_row<<<blocks, 64, 0, own.stream>>>(strips[gpu + 1].cells[to],
                                                    own.cells[to] + rows * width, width);
        CUDA(cudaEventRecord(own.sent[to], own.stream));
    }
}

int main(int argc, char **argv)
{
    const int width = start("halo", std::min(argc, 2), argv, 256, 8, 8192), rows = width / 2;
    int gpus;
    CUDA(cudaGetDeviceCount(&gpus));
    std::vector<float> plate = random_floats((size_t)(gpus * rows + 2) * width, 0, 100);
    std::vector<strip> strips;
    for (int gpu = 0; gpu < gpus; gpu++) {
        const auto first = plate.begin() + gpu * rows * width;
        strips.push_back(make_strip(gpu, gpus, {first, first + (rows + 2) * width}));
    }
    for (int i = 0; i < STEPS; i++) {
        take_step(strips, i % 2, width, rows);
        if (argc > 2 && i == STEPS / 2)
            sleep(1);
        const std::vector<float> before = plate;
        for (int cell = width; cell < (gpus * rows + 1) * width; cell++)
            plate[cell] = warmed(&before[cell - cell % width], cell % width, width);
    }
    for (int gpu = 0; gpu < gpus; gpu++) {
        CUDA(cudaSetDevice(gpu));
        const std::vector<float> got = to_host(strips[gpu].cells[STEPS % 2] + width, rows * width);
        for (int cell = 0; cell < rows * width; cell++)
            expect_close("plate", cell, got[cell], plate[(gpu * rows + 1) * width + cell], 0);
    }
    return pass();
}
