#include "frontend/report/client_stats.h"

#include "frontend/report/json_file.h"
#include "gpu_model/mem/dram_counters.h"

#define NS_A_PS 1e-3

static json_t *client_object(size_t client, const cw_client_counters *done)
{
    const uint64_t requests = done->requests[CW_MEMORY_READ] + done->requests[CW_MEMORY_WRITE];
    const cw_time span_ps = requests ? done->last_ps - done->first_ps : 0;
    json_t *object = json_object();
#define X(name, value, meaning) cw_json_put(&object, name, value);
    CW_CLIENT_FIELDS(X)
#undef X
    return object;
}

json_t *cw_clients_json(const cw_client_counters *clients, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        cw_json_append(&array, client_object(i, &clients[i]));
    return array;
}

bool cw_clients_write(const char *path, const cw_client_counters *clients, size_t count,
                      cw_error *error)
{
    json_t *object = json_object();
    cw_json_put(&object, "format", cw_json_number(CW_STATS_FORMAT));
    cw_json_put(&object, "run.dram_clients", cw_clients_json(clients, count));
    return cw_json_write(path, object, error);
}
