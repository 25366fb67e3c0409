#include "gpu_model/host_port.h"

const char *cw_status_name(cw_status status)
{
    static const char *const names[CW_STATUS_COUNT] = {
#define X(name, text) text,
        CW_STATUSES(X)
#undef X
    };
    return status < CW_STATUS_COUNT ? names[status] : "unknown";
}
