#include "bridge/hello.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PROTOCOL_NAME "cowarp"
#define HOST COWARP__HELLO__ROLE__HOST
#define GPU COWARP__HELLO__ROLE__GPU
#define MEMORY COWARP__HELLO__ROLE__MEMORY

// Far above what a configuration can state. They bound what an end takes on a peer's word.
enum { MOST_CHANNELS = 1 << 16, MOST_OUTSTANDING = 1 << 20 };
#define LONGEST_LATENCY_PS (1ULL << 40)

const cw_end_traits *cw_end_traits_of(cw_link_end end)
{
    static const cw_end_traits traits[] = {
        [CW_HOST_TO_GPU] = {HOST, GPU, false, &cw_command_codec, &cw_notice_codec},
        [CW_GPU_TO_HOST] = {GPU, HOST, true, &cw_notice_codec, &cw_command_codec},
        [CW_GPU_TO_MEMORY] = {GPU, MEMORY, false, &cw_request_codec, &cw_response_codec},
        [CW_MEMORY_TO_GPU] = {MEMORY, GPU, true, &cw_response_codec, &cw_request_codec},
    };
    return &traits[end];
}

const char *cw_role_name(Cowarp__Hello__Role role)
{
    switch (role) {
    case HOST: return "host";
    case GPU: return "GPU";
    case MEMORY: return "memory";
    default: return "peer of unknown role";
    }
}

const char *cw_client_name(const cw_link_terms *terms)
{
    return terms->client_name[0] ? terms->client_name : cw_role_name(GPU);
}

cw_hello cw_hello_make(cw_link_end end, const cw_link_terms *terms)
{
    cw_hello hello = COWARP__HELLO__INIT;
    hello.protocol = PROTOCOL_NAME;
    hello.version = CW_PROTOCOL_VERSION;
    hello.role = cw_end_traits_of(end)->role;
#define X(field, keys) hello.field = terms->field;
    CW_LINK_TERMS(X)
#undef X
    hello.first_channel = terms->first_channel;
    hello.all_channels = terms->all_channels;
    hello.adaptable = terms->adaptable;
    hello.may_share = end == CW_GPU_TO_MEMORY;
    hello.client = terms->client;
    hello.client_name = (char *)terms->client_name;
    hello.clients = end == CW_MEMORY_TO_GPU ? terms->clients : 0;
    hello.gpu = terms->gpu;
    hello.gpus = terms->gpus;
    hello.host_latency_ps = terms->host_latency_ps;
    hello.eager = terms->eager || hello.clients > 1 || hello.gpus;
    return hello;
}

// The name ends up in messages and in JSON.
void cw_hello_take_client(cw_link_terms *terms, const cw_hello *hello)
{
    terms->client = hello->client;
    (void)snprintf(terms->client_name, sizeof terms->client_name, "%s", hello->client_name);
    for (char *letter = terms->client_name; *letter; letter++)
        if (!isascii(*letter) || !isprint(*letter))
            *letter = '?';
}

bool cw_frame_is_hello(const cw_frame *frame)
{
    return frame && frame->hello && frame->sequence == 0 &&
           strcmp(frame->hello->protocol, PROTOCOL_NAME) == 0;
}

static const char *name_of(Cowarp__Hello__Role role, const cw_link_terms *terms)
{
    return role == GPU ? cw_client_name(terms) : cw_role_name(role);
}

// Adds to the error's text if the two figures differ.
static void compare(const cw_end_traits *traits, const cw_link_terms *terms, const char *what,
                    uint64_t ours, uint64_t theirs, cw_error *error)
{
    if (ours != theirs)
        cw_fail_more(error, "%s%s is %" PRIu64 " at the %s but %" PRIu64 " at the %s",
                     error->text[0] ? "; " : "", what, ours, name_of(traits->role, terms), theirs,
                     name_of(traits->peer_role, terms));
}

// A recording is read as by a host that states nothing, and so takes the GPU's word.
static bool agree_on_place(const cw_end_traits *traits, cw_link_terms *terms,
                           const cw_hello *theirs, cw_error *error)
{
    if (traits->role == HOST && terms->gpus &&
        (theirs->gpus != terms->gpus || theirs->gpu != terms->gpu))
        return cw_fail(error, "the GPU is too old to be one of several");
    if (!theirs->gpus)
        return true;
    if (theirs->gpus > CW_MAX_GPUS || theirs->gpu >= theirs->gpus)
        return cw_fail(error, "there is no GPU %" PRIu32 " of %" PRIu32 "; a host has at most %d",
                       theirs->gpu, theirs->gpus, CW_MAX_GPUS);
    terms->gpu = theirs->gpu;
    terms->gpus = theirs->gpus;
    if (traits->role == GPU && terms->hop_ps) {
        terms->host_latency_ps = terms->latency_ps;
        terms->latency_ps = terms->hop_ps;
    } else if (traits->role == HOST) {
        terms->host_latency_ps =
            cw_min(cw_max(theirs->host_latency_ps, theirs->latency_ps), LONGEST_LATENCY_PS);
    }
    return true;
}

static bool agree_on_host_link(const cw_end_traits *traits, cw_link_terms *terms,
                               const cw_hello *theirs, cw_error *error)
{
    if (!agree_on_place(traits, terms, theirs, error))
        return false;
    if (traits->role == GPU && theirs->latency_ps == 0)
        return true;
    if (theirs->latency_ps == 0 || theirs->latency_ps >= CW_STAMP_LIMIT)
        return cw_fail(error, "a latency of %" PRIu64 " ps is impossible", theirs->latency_ps);
    if (terms->latency_ps == 0)
        terms->latency_ps = theirs->latency_ps;
    compare(traits, terms, "host.latency in ps", terms->latency_ps, theirs->latency_ps, error);
    return !error->text[0];
}

static bool check_possible(const cw_link_terms *terms, cw_error *error)
{
    if (terms->latency_ps && terms->latency_ps <= LONGEST_LATENCY_PS && terms->channel_bytes &&
        terms->channels && terms->channels <= MOST_CHANNELS && terms->outstanding &&
        terms->outstanding <= MOST_OUTSTANDING)
        return true;
    return cw_fail(error,
                   "%" PRIu64 " channels of %" PRIu64 " bytes, with %" PRIu64
                   " requests outstanding and a latency of %" PRIu64 " ps, are impossible",
                   terms->channels, terms->channel_bytes, terms->outstanding, terms->latency_ps);
}

static bool adopt_memorys_terms(cw_link_terms *terms, const cw_hello *theirs, cw_error *error)
{
#define X(field, keys) terms->field = theirs->field;
    CW_LINK_TERMS(X)
#undef X
    return check_possible(terms, error);
}

static bool fill_in_terms(cw_link_terms *terms, const cw_hello *theirs, cw_error *error)
{
#define X(field, keys) terms->field = terms->field ? terms->field : theirs->field;
    CW_LINK_TERMS(X)
#undef X
    return check_possible(terms, error);
}

static bool adopt_gpus_terms(cw_link_terms *terms, const cw_hello *theirs, cw_error *error)
{
    cw_hello_take_client(terms, theirs);
    if (terms->all_channels && terms->all_channels == theirs->all_channels)
        terms->channels = 0;
    terms->first_channel = theirs->first_channel;
    terms->all_channels = theirs->all_channels;
    if (!fill_in_terms(terms, theirs, error))
        return false;
    if (terms->all_channels &&
        (terms->all_channels > MOST_CHANNELS || theirs->channels > terms->all_channels ||
         terms->first_channel > terms->all_channels - theirs->channels))
        return cw_fail(error,
                       "%" PRIu64 " channels from number %" PRIu64 " are no share of %" PRIu64,
                       theirs->channels, terms->first_channel, terms->all_channels);
    return true;
}

// A DRAM simulator's own configurations seldom have a GPU's channels.
static void advise_on_size(const cw_link_terms *memory, const cw_hello *gpu, cw_error *error)
{
    const uint64_t mebibyte = 1 << 20;
    if (gpu->channels &&
        (memory->channels != gpu->channels || memory->channel_bytes != gpu->channel_bytes) &&
        memory->channel_bytes % mebibyte == 0)
        cw_fail_more(error,
                     "; to fit the GPU to it, --set dram.channels=%" PRIu64
                     " --set dram.size=%" PRIu64 "MiB",
                     memory->channels, memory->channels * (memory->channel_bytes / mebibyte));
}

bool cw_hello_agree(cw_link_end end, cw_link_terms *terms, const cw_hello *theirs, cw_error *error)
{
    const cw_end_traits *traits = cw_end_traits_of(end);
    error->text[0] = '\0';
    compare(traits, terms, "the protocol version", CW_PROTOCOL_VERSION, theirs->version, error);
    if (error->text[0])
        return false;
    if (theirs->role != traits->peer_role)
        return cw_fail(error, "the %s expects a %s on this link, not a %s",
                       cw_role_name(traits->role), cw_role_name(traits->peer_role),
                       cw_role_name(theirs->role));
    if (traits->role == HOST || traits->peer_role == HOST)
        return agree_on_host_link(traits, terms, theirs, error);
    if (traits->role == MEMORY && !adopt_gpus_terms(terms, theirs, error))
        return false;
    if (traits->role == MEMORY && theirs->adaptable)
        return true;
    if (traits->role == GPU)
        terms->clients = theirs->clients;
    if (terms->adaptable)
        return adopt_memorys_terms(terms, theirs, error);
    if (traits->role == GPU && !fill_in_terms(terms, theirs, error))
        return false;
#define X(field, keys)                       \
    if (theirs->field || !theirs->may_share) \
        compare(traits, terms, keys, terms->field, theirs->field, error);
    CW_LINK_TERMS(X)
#undef X
    if (terms->all_channels && terms->channels != theirs->channels)
        cw_fail_more(error, "; that is this link's share of the GPU's %" PRIu64 " channels",
                     terms->all_channels);
    else if (traits->role == MEMORY && !terms->all_channels)
        advise_on_size(terms, theirs, error);
    return !error->text[0];
}
