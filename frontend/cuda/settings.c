#include "frontend/cuda/settings.h"

#include "frontend/cuda/attributes.h"
#include "frontend/cuda/unsupported.h"

#include <string.h>

enum { POLICY_AUTO = 1, POLICY_BLOCKING = 4, SYNC_DOMAINS = 2 };

// Only a stream whose attributes have been set has these.
typedef struct stream_settings {
    cw_extent number;
    int priority;
    cw_access_policy access_policy;
    int synchronization_policy, sync_domain;
    unsigned char sync_domain_map[SYNC_DOMAINS];
} stream_settings;

static const stream_settings defaults = {.synchronization_policy = POLICY_AUTO};

// Where each attribute that a stream has is kept.
#define MEMBER(name)                                          \
    {                                                         \
        offsetof(stream_settings, name), sizeof defaults.name \
    }
static const struct {
    size_t offset, bytes;
} members[] = {
    [CW_SETTING_ACCESS_POLICY] = MEMBER(access_policy),
    [CW_SETTING_SYNCHRONIZATION_POLICY] = MEMBER(synchronization_policy),
    [CW_SETTING_PRIORITY] = MEMBER(priority),
    [CW_SETTING_SYNC_DOMAIN_MAP] = MEMBER(sync_domain_map),
    [CW_SETTING_SYNC_DOMAIN] = MEMBER(sync_domain),
};

void cw_priority_range(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = CW_GREATEST_PRIORITY;
}

uint32_t cw_priority_urgency(int priority)
{
    if (priority > 0)
        return 0;
    return (uint32_t) - (priority < CW_GREATEST_PRIORITY ? CW_GREATEST_PRIORITY : priority);
}

static const stream_settings *settings_of(const cw_context *context, uint64_t number)
{
    const stream_settings *kept = cw_index_find(&context->stream_settings, number);
    return kept ? kept : &defaults;
}

uint32_t cw_stream_urgency(const cw_context *context, uint64_t number)
{
    return (uint32_t)-settings_of(context, number)->priority;
}

cw_access_policy cw_stream_window(const cw_context *context, uint64_t number)
{
    return settings_of(context, number)->access_policy;
}

void cw_stream_forget_settings(cw_context *context, uint64_t number)
{
    stream_settings *kept = cw_index_find(&context->stream_settings, number);
    if (kept)
        cw_index_remove(&context->stream_settings, kept);
}

static cw_result load(cw_context *context, cw_handle stream, stream_settings *settings)
{
    uint64_t number;
    cw_result result = cw_stream_number(context, stream, &number);
    if (!result) {
        *settings = *settings_of(context, number);
        settings->number = (cw_extent){number, 1};
    }
    return result;
}

static cw_result store(cw_context *context, const stream_settings *settings)
{
    stream_settings *kept = cw_index_find(&context->stream_settings, settings->number.start);
    if (!kept)
        kept = cw_index_add(&context->stream_settings, settings->number, sizeof *kept);
    if (!kept)
        return CW_CUDA_NO_MEMORY;
    *kept = *settings;
    return CW_CUDA_SUCCESS;
}

static bool check_access_policy(const cw_context *context, const cw_access_policy *policy)
{
    const int most_bytes = cw_attribute_value(cw_facts(context), CW_ATTRIBUTE_ACCESS_WINDOW);
    return policy->num_bytes <= (size_t)most_bytes && policy->hitRatio >= 0 &&
           policy->hitRatio <= 1 && policy->hitProp <= CW_ACCESS_PERSISTING &&
           policy->missProp < CW_ACCESS_PERSISTING;
}

// For the attributes that a stream can have.
static bool check_value(const cw_context *context, unsigned id, const cw_setting_value *value)
{
    switch (id) {
    case CW_SETTING_ACCESS_POLICY: return check_access_policy(context, &value->policy);
    case CW_SETTING_SYNCHRONIZATION_POLICY:
        return value->number >= POLICY_AUTO && value->number <= POLICY_BLOCKING;
    case CW_SETTING_SYNC_DOMAIN: return (unsigned)value->number < SYNC_DOMAINS;
    default: return id == CW_SETTING_PRIORITY || id == CW_SETTING_SYNC_DOMAIN_MAP;
    }
}

cw_result cw_stream_get(cw_context *context, cw_handle stream, unsigned id, cw_setting_value *value)
{
    if (!value || id >= CW_COUNT_OF(members) || !members[id].bytes)
        return CW_CUDA_INVALID_VALUE;
    stream_settings settings;
    cw_result result = load(context, stream, &settings);
    if (!result)
        memcpy(value, (const char *)&settings + members[id].offset, members[id].bytes);
    return result;
}

cw_result cw_stream_set(cw_context *context, cw_handle stream, unsigned id,
                        const cw_setting_value *value)
{
    stream_settings settings;
    cw_result result = load(context, stream, &settings);
    if (result || !value || !check_value(context, id, value))
        return result ? result : CW_CUDA_INVALID_VALUE;
    memcpy((char *)&settings + members[id].offset, value, members[id].bytes);
    settings.priority = -(int)cw_priority_urgency(settings.priority);
    return store(context, &settings);
}

cw_result cw_stream_copy_settings(cw_context *context, cw_handle to, cw_handle from)
{
    stream_settings settings;
    cw_result result = load(context, from, &settings);
    if (!result)
        result = cw_stream_number(context, to, &settings.number.start);
    return result ? result : store(context, &settings);
}

cw_result cw_stream_create_with_priority(cw_context *context, cw_handle *stream, unsigned flags,
                                         int priority)
{
    cw_result result = cw_stream_create(context, stream, flags);
    if (result || priority >= 0)
        return result;
    return cw_stream_set(context, *stream, CW_SETTING_PRIORITY,
                         &(cw_setting_value){.number = priority});
}

cw_result cw_stream_priority(cw_context *context, cw_handle stream, int *priority)
{
    stream_settings settings;
    cw_result result = priority ? load(context, stream, &settings) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *priority = settings.priority;
    return result;
}

cw_result cw_stream_id(cw_context *context, cw_handle stream, uint64_t *id)
{
    cw_result result = id ? cw_stream_number(context, stream, id) : CW_CUDA_INVALID_VALUE;
    if (!result)
        ++*id;
    return result;
}

static cw_result check_cluster(cw_dim3 cluster)
{
    static atomic_bool said;
    if (cluster.x <= 1 && cluster.y <= 1 && cluster.z <= 1)
        return CW_CUDA_SUCCESS;
    return cw_unsupported("a launch with clusters of blocks", &said);
}

static bool names_event(const cw_setting *setting)
{
    return setting->id == CW_SETTING_PROGRAMMATIC_EVENT || setting->id == CW_SETTING_STARTED_EVENT;
}

static cw_result take_setting(const cw_context *context, const cw_setting *setting,
                              cw_launch_manner *manner)
{
    static atomic_bool said_early, said_updatable;
    const cw_setting_value *value = &setting->value;
    switch (setting->id) {
    case CW_SETTING_COOPERATIVE: manner->cooperative = value->number; return CW_CUDA_SUCCESS;
    case CW_SETTING_PRIORITY:
        manner->has_urgency = true;
        manner->urgency = cw_priority_urgency(value->number);
        return CW_CUDA_SUCCESS;
    case CW_SETTING_ACCESS_POLICY:
        manner->has_window = true;
        manner->window = value->policy;
        return check_access_policy(context, &value->policy) ? CW_CUDA_SUCCESS
                                                            : CW_CUDA_INVALID_VALUE;
    case CW_SETTING_CLUSTER: return check_cluster(value->cluster);
    case CW_SETTING_DEVICE_UPDATABLE:
        return value->number ? cw_unsupported("a device-updatable kernel node", &said_updatable)
                             : CW_CUDA_SUCCESS;
    case CW_SETTING_MAY_START_EARLY:
        if (value->number)
            cw_ignored("programmatic dependent launch", &said_early);
        return CW_CUDA_SUCCESS;
    case CW_SETTING_PROGRAMMATIC_EVENT:
    case CW_SETTING_STARTED_EVENT:
        return cw_index_find(&context->events, value->event) ? CW_CUDA_SUCCESS
                                                             : CW_CUDA_INVALID_HANDLE;
    case CW_SETTING_IGNORE:
    case CW_SETTING_SYNCHRONIZATION_POLICY:
    case CW_SETTING_CLUSTER_SCHEDULING:
    case CW_SETTING_PREFERRED_CLUSTER:
    case CW_SETTING_CARVEOUT:
    case CW_SETTING_NVLINK_SCHEDULING: return CW_CUDA_SUCCESS;
    default:
        return check_value(context, setting->id, value) ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
    }
}

cw_result cw_setting_check(const cw_context *context, const cw_setting *setting)
{
    return take_setting(context, setting, &(cw_launch_manner){0});
}

cw_result cw_kernel_launch_with(cw_context *context, const void *key, cw_launch_shape shape,
                                void *const *arguments, const cw_setting *settings, size_t count)
{
    cw_launch_manner manner = {0};
    cw_result result = count && !settings ? CW_CUDA_INVALID_VALUE : CW_CUDA_SUCCESS;
    for (size_t i = 0; i < count && !result; i++)
        result = take_setting(context, &settings[i], &manner);
    if (!result)
        result = cw_kernel_launch(context, key, shape, arguments, manner);
    // Such an event may fire before the kernel ends, but need not.
    for (size_t i = 0; i < count && !result; i++)
        if (names_event(&settings[i]))
            result = cw_event_record(context, settings[i].value.event, shape.stream, 0);
    return result;
}
