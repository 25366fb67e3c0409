#include "gpu_model/dispatch/notices.h"

#include <stdlib.h>
#include <string.h>

typedef struct queued_notice {
    cw_event link;
    cw_host_notice notice;
    cw_parameter parameters[]; // and then its data and its text
} queued_notice;

static void *append(uint8_t **end, const void *from, size_t bytes)
{
    if (!bytes)
        return NULL;
    *end += bytes;
    return memcpy(*end - bytes, from, bytes);
}

bool cw_notices_add(cw_notices *notices, const cw_host_notice *notice)
{
    size_t parameter_bytes = notice->kernel.parameter_count * sizeof(cw_parameter);
    size_t text_bytes = notice->text ? strlen(notice->text) + 1 : 0;
    queued_notice *made = malloc(sizeof *made + parameter_bytes + notice->data_bytes + text_bytes);
    if (!made)
        return false;
    uint8_t *end = (uint8_t *)made->parameters;
    made->notice = *notice;
    made->notice.kernel.parameters = append(&end, notice->kernel.parameters, parameter_bytes);
    made->notice.data = append(&end, notice->data, notice->data_bytes);
    made->notice.text = append(&end, notice->text, text_bytes);
    cw_list_append(&notices->queued, &made->link);
    return true;
}

bool cw_notices_take(cw_notices *notices, cw_host_notice *notice)
{
    queued_notice *first = cw_list_take(&notices->queued);
    if (!first)
        return false;
    free(notices->taken);
    notices->taken = first;
    *notice = first->notice;
    return true;
}

cw_time cw_notices_next_ps(const cw_notices *notices)
{
    const queued_notice *first = (const queued_notice *)notices->queued.first;
    return first ? first->notice.time_ps : CW_NEVER;
}

void cw_notices_release(cw_notices *notices)
{
    for (cw_host_notice notice; cw_notices_take(notices, &notice);)
        continue;
    free(notices->taken);
}
