#include "frontend/cuda/unsupported.h"

#include "frontend/base/say.h"

cw_result cw_unsupported(const char *feature, atomic_bool *said)
{
    if (!atomic_exchange(said, true))
        cw_say("%s is not supported: the call returns cudaErrorNotSupported", feature);
    return CW_CUDA_NOT_SUPPORTED;
}

void cw_ignored(const char *feature, atomic_bool *said)
{
    if (!atomic_exchange(said, true))
        cw_say("%s is not modelled: the program runs, and is timed, as if without it", feature);
}
