#include "frontend/sweep/outcome.h"

#include "frontend/base/signals.h"
#include "frontend/sweep/digest.h"
#include "frontend/sweep/folder.h"
#include "gpu_model/host_port.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Of the statistics, the sections that are wanted lie this near to an end, and the kernels between.
enum { END_BYTES = 4 << 20, LOG_END_BYTES = 8192 };

// Up to `most` bytes from one end of a file, with a NUL after them, for the caller to free.
static char *read_end(const char *folder, const char *name, bool last, size_t most, size_t *bytes)
{
    FILE *file = fopen(cw_path_in(folder, name).text, "re");
    char *text = file ? malloc(most + 1) : NULL;
    if (text) {
        if (last && fseeko(file, -(off_t)most, SEEK_END) != 0)
            rewind(file);
        *bytes = fread(text, 1, most, file);
        text[*bytes] = '\0';
    }
    if (file)
        (void)fclose(file);
    return text;
}

static json_t *read_section(const char *folder, const char *heading, bool last)
{
    size_t bytes;
    char *text = read_end(folder, CW_STATS_FILE, last, END_BYTES, &bytes);
    const char *start = text ? strstr(text, heading) : NULL;
    json_t *section =
        start ? json_loads(start + strlen(heading), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    free(text);
    return section;
}

// Adds the last thing that cowarp said.
static void add_last_words(const char *folder, cw_error *reason)
{
    static const char mark[] = "cowarp: ";
    size_t bytes;
    char *text = read_end(folder, CW_LOG_FILE, true, LOG_END_BYTES, &bytes);
    const char *words = NULL;
    for (const char *found = text;
         found && (found = memmem(found, bytes - (size_t)(found - text), mark, strlen(mark)));)
        words = found += strlen(mark);
    if (words && strncmp(words, "warning", strlen("warning")) != 0)
        cw_fail_more(reason, ": %.*s", (int)strcspn(words, "\n"), words);
    free(text);
}

static cw_error find_reason(const char *folder, int status, const json_t *run)
{
    cw_error reason;
    if (*cw_json_field(run, "message")) {
        cw_fail(&reason, "%s", cw_json_field(run, "message"));
    } else if (WIFSIGNALED(status)) {
        (void)cw_signal_ending(WTERMSIG(status), &reason);
    } else if (status) {
        cw_fail(&reason, "exit status %d", WEXITSTATUS(status));
        add_last_words(folder, &reason);
    } else {
        cw_fail(&reason, "%s", run ? cw_json_field(run, "ended") : "it wrote no statistics");
    }
    return reason;
}

static json_t *create(const char *status, const char *reason, bool retry)
{
    return json_pack("{sisssosb}", "format", CW_SWEEP_FORMAT, "status", status, "reason",
                     cw_json_text(reason), "retry", retry);
}

static bool has_file(const char *folder, const char *name)
{
    return access(cw_path_in(folder, name).text, F_OK) == 0;
}

// The machine's doing, not the point's: a kill for want of memory, a lost host, a full disk.
static bool is_accident(int status, const json_t *run)
{
    const char *ended = cw_json_field(run, "ended");
    return !run || !strcmp(ended, "interrupted") || !strcmp(ended, "peer_failed") ||
           (WIFSIGNALED(status) &&
            (WTERMSIG(status) == SIGKILL || cw_signal_is_request(WTERMSIG(status))));
}

json_t *cw_outcome_judge(const char *point_folder, int wait_status)
{
    json_t *totals = read_section(point_folder, "\n\"totals\": ", false);
    json_t *run = totals ? read_section(point_folder, "\n\"run\": ", true) : NULL;
    const char *ended = cw_json_field(run, "ended");
    const bool ok = !wait_status && !strcmp(ended, "completed");
    const bool is_partial = has_file(point_folder, CW_STATS_FILE ".2");
    json_object_set_new(totals, "cpu", read_section(point_folder, "\n\"cpu\": ", false));
    json_t *outcome;
    if (!ok)
        outcome = create(CW_POINT_FAILED, find_reason(point_folder, wait_status, run).text,
                         is_accident(wait_status, run));
    else if (is_partial)
        outcome = create(CW_POINT_FAILED, "several processes used CUDA; give each a line of a list",
                         false);
    else
        outcome = create(CW_POINT_OK, "", false);
    // What any other failure has counted would pass for a result.
    if (!is_partial && (ok || !strcmp(ended, cw_status_name(CW_CYCLE_LIMIT))))
        json_object_set(outcome, "totals", totals);
    json_decref(totals);
    json_decref(run);
    return outcome;
}

json_t *cw_outcome_missing(const char *reason)
{
    return create(CW_POINT_MISSING, reason, true);
}

json_t *cw_outcome_read(const char *point_folder)
{
    cw_error error;
    json_t *outcome = cw_folder_read_json(point_folder, CW_RESULT_FILE, &error);
    const bool has_stats = has_file(point_folder, CW_STATS_FILE);
    if (outcome && (has_stats || !cw_outcome_is(outcome, CW_POINT_OK)))
        return outcome;
    json_decref(outcome);
    if (has_file(point_folder, CW_RESULT_FILE))
        return cw_outcome_missing(outcome ? "its statistics are gone" : error.text);
    return cw_outcome_missing("it has not run to its end");
}

bool cw_outcome_is(const json_t *outcome, const char *status)
{
    return strcmp(cw_json_field(outcome, "status"), status) == 0;
}

static bool has_same_inputs(const json_t *planned, const json_t *outcome, json_t *digests)
{
    json_t *had = json_object_get(outcome, "inputs"), *digest;
    const char *path, *directory = cw_json_field(planned, "directory");
    json_object_foreach(json_object_get(planned, "inputs"), path,
                        digest) if (!json_equal(digest, json_object_get(had, path))) return false;
    json_object_foreach(had, path,
                        digest) if (strcmp(cw_json_field(had, path),
                                           cw_file_digest(digests, directory, path).text) !=
                                    0) return false;
    return true;
}

bool cw_outcome_holds(const json_t *planned, const char *point_folder, json_t *digests,
                      bool retries_failed)
{
    json_t *outcome = cw_outcome_read(point_folder);
    const bool holds =
        json_is_false(json_object_get(outcome, "retry")) &&
        (!retries_failed || cw_outcome_is(outcome, CW_POINT_OK)) &&
        json_equal(json_object_get(outcome, "build"), json_object_get(planned, "build")) &&
        has_same_inputs(planned, outcome, digests);
    json_decref(outcome);
    return holds;
}
