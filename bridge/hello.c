#include "bridge/hello.h"

#include <inttypes.h>
#include <string.h>

#define PROTOCOL_NAME "cowarp"
#define HOST COWARP__HELLO__ROLE__HOST
#define GPU COWARP__HELLO__ROLE__GPU
#define MEMORY COWARP__HELLO__ROLE__MEMORY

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

cw_hello cw_hello_make(cw_link_end end, const cw_link_terms *terms)
{
    cw_hello hello = COWARP__HELLO__INIT;
    hello.protocol = PROTOCOL_NAME;
    hello.version = CW_PROTOCOL_VERSION;
    hello.role = cw_end_traits_of(end)->role;
#define X(field, keys) hello.field = terms->field;
    CW_LINK_TERMS(X)
#undef X
    return hello;
}

bool cw_frame_is_hello(const cw_frame *frame)
{
    return frame && frame->hello && frame->sequence == 0 &&
           strcmp(frame->hello->protocol, PROTOCOL_NAME) == 0;
}

// Adds to the error's text if the two figures differ.
static void compare(const cw_end_traits *traits, const char *what, uint64_t ours, uint64_t theirs,
                    cw_error *error)
{
    if (ours != theirs)
        cw_fail_more(error, "%s%s is %" PRIu64 " at the %s but %" PRIu64 " at the %s",
                     error->text[0] ? "; " : "", what, ours, cw_role_name(traits->role), theirs,
                     cw_role_name(traits->peer_role));
}

static bool agree_on_host_link(const cw_end_traits *traits, cw_link_terms *terms,
                               const cw_hello *theirs, cw_error *error)
{
    if (traits->role == GPU && theirs->latency_ps == 0)
        return true;
    if (theirs->latency_ps == 0 || theirs->latency_ps >= CW_STAMP_LIMIT)
        return cw_fail(error, "a latency of %" PRIu64 " ps is impossible", theirs->latency_ps);
    if (terms->latency_ps == 0)
        terms->latency_ps = theirs->latency_ps;
    compare(traits, "host.latency in ps", terms->latency_ps, theirs->latency_ps, error);
    return !error->text[0];
}

bool cw_hello_agree(cw_link_end end, cw_link_terms *terms, const cw_hello *theirs, cw_error *error)
{
    const cw_end_traits *traits = cw_end_traits_of(end);
    error->text[0] = '\0';
    compare(traits, "the protocol version", CW_PROTOCOL_VERSION, theirs->version, error);
    if (error->text[0])
        return false;
    if (theirs->role != traits->peer_role)
        return cw_fail(error, "the %s expects a %s on this link, not a %s",
                       cw_role_name(traits->role), cw_role_name(traits->peer_role),
                       cw_role_name(theirs->role));
    if (traits->role == HOST || traits->peer_role == HOST)
        return agree_on_host_link(traits, terms, theirs, error);
#define X(field, keys) compare(traits, keys, terms->field, theirs->field, error);
    CW_LINK_TERMS(X)
#undef X
    return !error->text[0];
}
