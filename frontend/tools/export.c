#include "frontend/tools/export.h"

#include "bridge/recording.h"
#include "frontend/base/say.h"
#include "frontend/config/words.h"

#include <inttypes.h>

static void print_terms(const cw_transcript *transcript, FILE *to)
{
    const cw_link_terms *terms = &transcript->terms;
    if (cw_is_memory_end(transcript->sides[CW_LISTENER].end))
        (void)fprintf(to,
                      "# memory link: latency_ps=%" PRIu64 " channels=%" PRIu64
                      " channel_bytes=%" PRIu64 " outstanding=%" PRIu64 "\n",
                      terms->latency_ps, terms->channels, terms->channel_bytes, terms->outstanding);
    else
        (void)fprintf(to, "# host link: latency_ps=%" PRIu64 "\n", terms->latency_ps);
}

static void print_ending(const cw_transcript *transcript, FILE *to)
{
    static const char *const reasons[] = {[CW_LEAVE_DONE] = "left",
                                          [CW_LEAVE_INTERRUPTED] = "was interrupted",
                                          [CW_LEAVE_FAILED] = "gave up"};
    const cw_goodbye *goodbye = &transcript->goodbye;
    if (cw_transcript_has_goodbye(transcript))
        (void)fprintf(to, "# the %s %s%s%s\n",
                      cw_end_name(transcript->sides[transcript->leaver].end),
                      reasons[goodbye->reason], goodbye->message ? ": " : "",
                      goodbye->message ? goodbye->message : "");
    else
        (void)fputs("# the link ended without a goodbye\n", to);
}

bool cw_print_recording(const char *path, FILE *to, cw_error *error)
{
    cw_recording recording;
    bool ok = cw_recording_open(&recording, path, error);
    if (ok)
        print_terms(&recording.transcript, to);
    while (ok && (ok = cw_recording_advance(&recording, error)) && recording.current)
        (void)fprintf(to, "%s\n", cw_message_copy_text(recording.current).text);
    if (ok)
        print_ending(&recording.transcript, to);
    cw_recording_close(&recording);
    return ok;
}

// What DRAMsim3's TraceBasedCPU reads.
static void write_dramsim3(FILE *to, uint64_t address, bool writes, uint64_t cycle)
{
    (void)fprintf(to, "0x%" PRIx64 " %s %" PRIu64 "\n", address, writes ? "WRITE" : "READ", cycle);
}

// What Ramulator's LoadStoreTrace reads. It has no times.
static void write_ramulator(FILE *to, uint64_t address, bool writes, uint64_t cycle)
{
    (void)cycle;
    (void)fprintf(to, "%s 0x%" PRIx64 "\n", writes ? "ST" : "LD", address);
}

typedef struct trace_format {
    const char *name;
    void (*write)(FILE *to, uint64_t address, bool writes, uint64_t cycle);
    uint64_t transaction_bytes, interleave_bytes, tck_ps; // with no tck_ps it has no times
} trace_format;

// The figures are those of DRAMsim3's HBM2_8Gb_x128.ini, and of Ramulator's HBM and GDDR6 under
// CacheLineInterleave.
static const trace_format formats[] = {
    {"dramsim3", write_dramsim3, 64, 2048, 1000},
    {"ramulator", write_ramulator, 32, 32, 0},
};

static bool choose_format(const cw_export_options *options, trace_format *format, cw_error *error)
{
    size_t i = 0;
    while (i < CW_COUNT_OF(formats) && !cw_span_is(cw_span_of(options->format), formats[i].name))
        i++;
    if (i == CW_COUNT_OF(formats))
        return cw_fail(error, "--export: '%.100s' is neither dramsim3 nor ramulator",
                       options->format);
    *format = formats[i];
    if (options->tck_ps && !format->tck_ps)
        return cw_fail(error, "--tck does nothing here: a trace for %s has no times", format->name);
    if (options->interleave_bytes && options->one_channel)
        return cw_fail(error, "--interleave does nothing with --channel");
    if (options->tck_ps)
        format->tck_ps = options->tck_ps;
    if (options->transaction_bytes)
        format->transaction_bytes = options->transaction_bytes;
    format->interleave_bytes = options->interleave_bytes
                                   ? options->interleave_bytes
                                   : cw_max(format->interleave_bytes, format->transaction_bytes);
    if (format->transaction_bytes & (format->transaction_bytes - 1))
        return cw_fail(error, "--transaction must be a power of two");
    return format->interleave_bytes % format->transaction_bytes == 0 ||
           cw_fail(error, "--interleave must be a multiple of the transaction's %" PRIu64 " bytes",
                   format->transaction_bytes);
}

typedef struct exporter {
    trace_format format;
    uint64_t channels; // that share the trace's addresses
    FILE *to;
    uint64_t lines, last_cycle;
} exporter;

// A request gives a line for each transaction that it touches.
static void write_request(exporter *out, const cw_memory_request *request)
{
    const uint64_t size = out->format.transaction_bytes, run = out->format.interleave_bytes;
    const uint64_t channel = request->channel % out->channels;
    if (out->format.tck_ps)
        out->last_cycle = cw_divide_up(request->time_ps, out->format.tck_ps);
    for (uint64_t at = request->address / size * size; at < request->address + request->bytes;
         at += size, out->lines++)
        out->format.write(out->to, (at / run * out->channels + channel) * run + at % run,
                          request->kind == CW_MEMORY_WRITE, out->last_cycle);
}

static void describe(const exporter *out)
{
    cw_error summary;
    cw_fail(&summary, "wrote %" PRIu64 " transactions of %" PRIu64 " bytes", out->lines,
            out->format.transaction_bytes);
    if (out->channels > 1)
        cw_fail_more(&summary, ", on %" PRIu64 " channels that alternate every %" PRIu64 " bytes",
                     out->channels, out->format.interleave_bytes);
    if (out->format.tck_ps)
        cw_fail_more(&summary, ", up to cycle %" PRIu64 " of %" PRIu64 " ps", out->last_cycle,
                     out->format.tck_ps);
    cw_say("%s", summary.text);
}

static bool write_requests(cw_recording *recording, const cw_export_options *options, exporter *out,
                           cw_error *error)
{
    const cw_transcript *transcript = &recording->transcript;
    const char *path = recording->reader.path;
    if (!cw_is_memory_end(transcript->sides[CW_LISTENER].end))
        return cw_fail(error, "%s holds a host link, which has no DRAM requests", path);
    if (options->channel >= transcript->terms.channels)
        return cw_fail(error, "--channel: %s has channels 0 to %" PRIu64, path,
                       transcript->terms.channels - 1);
    out->channels = options->one_channel ? 1 : transcript->terms.channels;
    while (cw_recording_advance(recording, error)) {
        const cw_message_copy *next = recording->current;
        if (!next) {
            describe(out);
            return true;
        }
        if (next->sender == CW_GPU_TO_MEMORY &&
            (!options->one_channel || next->message.request.channel == options->channel))
            write_request(out, &next->message.request);
    }
    return false;
}

bool cw_export_requests(const char *path, const cw_export_options *options, FILE *to,
                        cw_error *error)
{
    exporter out = {.to = to};
    if (!choose_format(options, &out.format, error))
        return false;
    cw_recording recording;
    bool ok = cw_recording_open(&recording, path, error) &&
              write_requests(&recording, options, &out, error);
    cw_recording_close(&recording);
    return ok;
}
