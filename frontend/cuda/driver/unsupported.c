// The rest of the driver's symbols, so that any program loads. Each refuses by name.
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/driver/symbols.h"

#define PLAIN(name, since)                      \
    CW_EXPORT cw_result name(void)              \
    {                                           \
        static atomic_bool said;                \
        return cw_cu_unsupported(#name, &said); \
    }
#define PTSZ(name, since) PLAIN(name, since) CW_CU_ALIAS(name##_ptsz, name)
#define PTDS(name, since) PLAIN(name, since) CW_CU_ALIAS(name##_ptds, name)

CW_CU_REFUSED(PLAIN, PTSZ, PTDS)
