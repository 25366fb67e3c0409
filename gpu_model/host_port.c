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

const char *cw_command_name(cw_command_kind kind)
{
    static const char *const names[] = {
        "ping",      "describe",       "load module",  "find kernel",    "find symbol",
        "occupancy", "allocate",       "free",         "reset",          "data",
        "launch",    "copy to device", "copy to host", "copy on device", "fill",
        "mark",      "wait",           "hold",         "wait value",     "release",
        "set limit", "find trace",     "launch trace", "copy trace",     "map",
        "unmap",     "results",        "reclaim",      "advise",         "migrate",
        "nvlink"};
    _Static_assert(CW_COUNT_OF(names) == CW_COMMAND_KIND_COUNT, "a name for each");
    return kind < CW_COMMAND_KIND_COUNT ? names[kind] : "unknown";
}
