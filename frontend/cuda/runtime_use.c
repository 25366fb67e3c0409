#include "frontend/cuda/runtime_use.h"

#include <stdatomic.h>

static atomic_bool by_process;
static _Thread_local bool by_thread;

void cw_runtime_use_note(void)
{
    if (!by_thread)
        by_process = by_thread = true;
}

bool cw_runtime_is_used(void)
{
    return by_process;
}

bool cw_runtime_use_take(void)
{
    bool used = by_thread;
    by_thread = false;
    return used;
}
