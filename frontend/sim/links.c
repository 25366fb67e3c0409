#include "frontend/sim/links.h"

#include "gpu_model/gpu.h"

static cw_link_terms memory_terms(const cw_config *config)
{
    return (cw_link_terms){.latency_ps = config->dram_link_latency_ps,
                           .channels = config->dram_channels,
                           .channel_bytes = cw_channel_bytes(config),
                           .outstanding = config->dram_outstanding};
}

cw_link_setup cw_link_setup_for(cw_link_end end, const cw_options *options,
                                const atomic_int *interrupt)
{
    cw_link_setup setup = {.end = end,
                           .endpoint = options->listen_endpoint,
                           .connect_timeout_ms = options->connect_timeout_ms,
                           .interrupt = interrupt,
                           .keys = {options->key_path, options->allow_path,
                                    options->server_key_path, options->insecure},
                           .record_path = end == CW_GPU_TO_MEMORY ? options->memory_record_path
                                                                  : options->record_path};
    switch (end) {
    case CW_HOST_TO_GPU: setup.endpoint = options->gpu_endpoints[0]; break;
    case CW_GPU_TO_HOST:
        setup.terms.latency_ps = options->config.host_latency_ps;
        setup.terms.hop_ps = cw_hop_ps(&options->config);
        break;
    case CW_GPU_TO_MEMORY:
        setup.endpoint = options->memory_endpoints[0];
        setup.terms = memory_terms(&options->config);
        setup.terms.client = options->client;
        break;
    case CW_MEMORY_TO_GPU: setup.terms = memory_terms(&options->config); break;
    }
    bool listens = end == CW_GPU_TO_HOST || end == CW_MEMORY_TO_GPU;
    if (listens && !options->limits_listening)
        setup.connect_timeout_ms = UINT64_MAX;
    return setup;
}

cw_link *cw_open_link(cw_link_end end, const cw_options *options, const atomic_int *interrupt,
                      cw_error *error)
{
    const cw_link_setup setup = cw_link_setup_for(end, options, interrupt);
    return cw_link_open(&setup, error);
}

cw_goodbye cw_goodbye_for(cw_ending ending, const char *message)
{
    switch (ending) {
    case CW_ENDED_COMPLETED: return (cw_goodbye){.reason = CW_LEAVE_DONE};
    case CW_ENDED_INTERRUPTED: return (cw_goodbye){.reason = CW_LEAVE_INTERRUPTED};
    default: return (cw_goodbye){.reason = CW_LEAVE_FAILED, .message = message};
    }
}
