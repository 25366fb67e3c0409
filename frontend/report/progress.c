// What a person at a terminal, or reading a log, sees while the GPU runs.
#include "frontend/base/say.h"
#include "frontend/report/plain_name.h"
#include "frontend/report/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    REDRAW_MS = 500,
    MOST_SUMMARIES = 100, // more would only push the program's own output off the screen
    LONGEST_NAME = 40,
    DEFAULT_COLUMNS = 80,
};

struct cw_progress {
    bool summarises, is_log; // a log gets whole lines
    size_t summarised;       // kernels
    uint64_t start_ms, redraw_ms, period_ms;
    size_t watched;      // the oldest unfinished kernel, plus one
    uint64_t watched_ms; // since when it has been
    int drawn;           // columns of the progress line that are on the screen
};

typedef struct short_name {
    char text[LONGEST_NAME + 1];
} short_name;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static short_name shorten(const char *mangled)
{
    size_t length;
    const char *name = cw_plain_name(mangled, &length);
    short_name result = {""};
    for (size_t i = 0; i < length && i < LONGEST_NAME; i++)
        result.text[i] = name[i] >= ' ' && name[i] <= '~' ? name[i] : '?';
    return result;
}

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static void summarise(size_t index, const cw_kernel_report *kernel)
{
    const cw_counters *counters = &kernel->counters;
    char timing[128] = "";
    if (kernel->timed)
        (void)snprintf(timing, sizeof timing,
                       " in %" PRIu64 " cycles; misses: L1 %.0f%%, L2 %.0f%%", counters->cycles,
                       100 * ratio(counters->l1_misses, counters->l1_accesses),
                       100 * ratio(counters->l2_misses, counters->l2_accesses));
    bool failed = kernel->status != CW_OK;
    cw_say("kernel %zu %s: %" PRIu64 " warp instructions%s%s%s", index + 1,
           shorten(kernel->name).text, counters->warp_instructions, timing,
           failed ? "; stopped by " : "", failed ? cw_status_name(kernel->status) : "");
}

static void summarise_finished(cw_progress *progress, const cw_gpu *gpu)
{
    size_t finished = cw_min(cw_gpu_finished_kernels(gpu), MOST_SUMMARIES + 1);
    for (; progress->summarised < finished; progress->summarised++) {
        cw_progress_clear(progress);
        cw_kernel_report kernel;
        cw_gpu_report_kernel(gpu, progress->summarised, &kernel);
        if (progress->summarised < MOST_SUMMARIES)
            summarise(progress->summarised, &kernel);
        else
            cw_say("further kernels are not listed; --stats has them all");
    }
}

static int terminal_columns(void)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    return known ? size.ws_col : DEFAULT_COLUMNS;
}

// A job in the background would draw over the shell's prompt.
static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

// At the pace of the kernel's blocks so far.
static void print_time_left(char *to, size_t room, uint64_t done, uint64_t blocks,
                            uint64_t kernel_ms)
{
    if (!done)
        return;
    const uint64_t left = (uint64_t)(ratio(blocks - done, done) * (double)kernel_ms / 1000) + 1;
    (void)snprintf(to, room, ", %" PRIu64 ":%02u:%02u left", left / 3600,
                   (unsigned)(left / 60 % 60), (unsigned)(left % 60));
}

static void draw(cw_progress *progress, const cw_gpu *gpu, uint64_t now)
{
    if (progress->watched > cw_gpu_started_kernels(gpu) || (!progress->is_log && in_background()))
        return;
    cw_kernel_report kernel;
    cw_gpu_report_kernel(gpu, progress->watched - 1, &kernel);
    const uint64_t blocks = (uint64_t)kernel.grid[0] * kernel.grid[1] * kernel.grid[2];
    const uint64_t kernel_ms = now - progress->watched_ms;
    char left[40] = "", line[256];
    print_time_left(left, sizeof left, kernel.counters.blocks, blocks, kernel_ms);
    (void)snprintf(line, sizeof line,
                   "cowarp: %" PRIu64 " s, kernel %zu %s: %" PRIu64 "/%" PRIu64
                   " blocks, %.1fM inst/s%s",
                   (now - progress->start_ms) / 1000, progress->watched, shorten(kernel.name).text,
                   kernel.counters.blocks, blocks,
                   ratio(kernel.counters.warp_instructions, kernel_ms) / 1000, left);
    if (progress->is_log) {
        (void)fprintf(stderr, "%s\n", line);
        return;
    }
    int length = (int)strnlen(line, (size_t)terminal_columns() - 1);
    (void)fprintf(stderr, "\r%-*.*s", progress->drawn, length, line);
    progress->drawn = length;
}

cw_progress *cw_progress_create(const cw_options *options)
{
    // A trace has no output of its own, so its results would otherwise go nowhere.
    const bool unseen = options->traces && !options->listen_endpoint && !options->stats_path &&
                        !options->gpgpusim_log;
    const bool terminal = !options->silent && isatty(STDERR_FILENO);
    const uint64_t period_ms = options->progress_ms ? options->progress_ms
                               : terminal           ? REDRAW_MS
                                                    : 0;
    cw_progress *progress = period_ms || unseen ? malloc(sizeof *progress) : NULL;
    const uint64_t now = now_ms();
    if (progress)
        *progress = (cw_progress){.summarises = terminal || unseen,
                                  .is_log = options->progress_ms,
                                  .start_ms = now,
                                  .redraw_ms = period_ms ? now + period_ms : UINT64_MAX,
                                  .period_ms = period_ms};
    return progress;
}

void cw_progress_update(cw_progress *progress, const cw_gpu *gpu)
{
    if (!progress)
        return;
    if (progress->summarises)
        summarise_finished(progress, gpu);
    const uint64_t now = now_ms();
    const size_t oldest = cw_gpu_finished_kernels(gpu) + 1;
    if (oldest != progress->watched || oldest > cw_gpu_started_kernels(gpu))
        progress->watched_ms = now;
    progress->watched = oldest;
    if (now >= progress->redraw_ms) {
        progress->redraw_ms = now + progress->period_ms;
        draw(progress, gpu, now);
    }
}

void cw_progress_clear(cw_progress *progress)
{
    if (progress && progress->drawn) {
        (void)fprintf(stderr, "\r%*s\r", progress->drawn, "");
        progress->drawn = 0;
    }
}

void cw_progress_destroy(cw_progress *progress)
{
    cw_progress_clear(progress);
    free(progress);
}
