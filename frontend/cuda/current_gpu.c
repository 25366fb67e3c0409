#include "frontend/cuda/current_gpu.h"

static _Thread_local uint32_t chosen, acting;

uint32_t cw_chosen_gpu(void)
{
    return chosen;
}

void cw_choose_gpu(uint32_t gpu)
{
    chosen = acting = gpu;
}

uint32_t cw_acting_gpu(void)
{
    return acting;
}

void cw_act_on_gpu(uint32_t gpu)
{
    acting = gpu;
}
