// The statistics file, written from a mock GPU that stands in for gpu.c at link time.
#include "frontend/config/config_file.h"
#include "frontend/report/report.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

struct cw_gpu {
    cw_gpu_report run;
    cw_kernel_report kernel; // every kernel, but for its start
};

void cw_gpu_report_run(const cw_gpu *gpu, cw_gpu_report *report)
{
    *report = gpu->run;
}

void cw_gpu_report_kernel(const cw_gpu *gpu, size_t index, cw_kernel_report *report)
{
    *report = gpu->kernel;
    report->start_cycle = 1000 * index;
}

size_t cw_gpu_started_kernels(const cw_gpu *gpu)
{
    return gpu->run.kernel_count;
}

bool cw_gpu_conclude_dram(cw_gpu *gpu, size_t channel, cw_dram_counters *counters)
{
    (void)gpu, (void)channel, (void)counters;
    return false;
}

typedef struct fixture {
    char folder[32];
    cw_gpu gpu;
    cw_options options;
    cw_run_facts facts;
    cw_error error;
    json_t *stats;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = malloc(sizeof *f);
    *f = (fixture){
        .folder = "/tmp/cowarp-XXXXXX",
        .gpu = {.run = {.kernel_count = 2, .repeatable = true},
                .kernel = {.name = "k", .grid = {4, 2, 1}, .finished = true}},
        .options = {.stats_path = "out.json"},
        .facts = {.host_transport = "direct", .memory_transport = "ipc", .memory_frames = 9},
    };
    return !cw_config_load(&f->options.config, "small", &f->error) || !mkdtemp(f->folder) ||
           chdir(f->folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    fixture *f = *state;
    int failed = chdir("/") || nftw(f->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    json_decref(f->stats);
    free(f);
    return failed;
}

static bool write_stats(fixture *f)
{
    return cw_stats_write(&f->options, &(cw_gpu *){&f->gpu}, 1, &f->facts, &f->error);
}

static void load(fixture *f, const char *path)
{
    json_error_t error;
    json_decref(f->stats);
    f->stats = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!f->stats)
        fail_msg("%s", error.text);
}

static void write_and_load(fixture *f)
{
    assert_true(write_stats(f));
    load(f, f->options.stats_path);
}

// `path` is like "kernels.1.name", and `expected` is compact JSON.
static void assert_entry(const fixture *f, const char *path, const char *expected)
{
    char names[64], found[256] = "absent";
    (void)snprintf(names, sizeof names, "%s", path);
    json_t *value = f->stats;
    for (char *rest = names, *name; (name = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(name, NULL, 10))
                                     : json_object_get(value, name);
    if (value)
        found[json_dumpb(value, found, sizeof found - 1, JSON_ENCODE_ANY | JSON_COMPACT)] = '\0';
    assert_string_equal(found, expected);
}

static int files_in_folder(void)
{
    DIR *folder = opendir(".");
    int count = -2; // "." and ".."
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void counters_nest_at_the_dots_and_copies_are_in_totals_only(void **state)
{
    fixture *f = *state;
    f->gpu.run.totals.l2_misses = (1ULL << 53) + 1;
    f->gpu.run.copies.dram_reads = 6;
    f->gpu.kernel.counters.dram_reads = 5;
    write_and_load(f);
    assert_int_equal(json_object_size(f->stats), 6);
    assert_entry(f, "format", "1");
    assert_entry(f, "totals.l2.misses", "9007199254740993");
    assert_entry(f, "totals.dram.reads", "0");
    assert_entry(f, "totals.copy.dram_reads", "6");
    assert_entry(f, "kernels.1.dram.reads", "5");
    assert_entry(f, "kernels.1.start_cycle", "1000");
    assert_entry(f, "kernels.1.grid", "[4,2,1]");
    assert_entry(f, "kernels.1.copy", "absent");
    assert_entry(f, "kernels.2", "absent");
    assert_entry(f, "run.transports", "{\"host\":\"direct\",\"memory\":\"ipc\"}");
    assert_entry(f, "run.frames.memory", "9");
}

static void the_configuration_has_units_only_where_a_file_needs_them(void **state)
{
    fixture *f = *state;
    assert_true(cw_config_read_text(&f->options.config, "test",
                                    "l2.size=2KiB\nhost.latency=70ns\ncopy.detailed=on\n"
                                    "sm.scheduler=lrr\nshared.carveouts=0,1KiB\nint.add_slots=3",
                                    &f->error));
    write_and_load(f);
    assert_entry(f, "config.l2.size", "2048");
    assert_entry(f, "config.host.latency", "\"70ns\"");
    assert_entry(f, "config.copy.detailed", "true");
    assert_entry(f, "config.sm.scheduler", "\"lrr\"");
    assert_entry(f, "config.shared.carveouts", "[0,1024]");
    assert_entry(f, "config.int.add_slots", "3");
}

static void the_ending_names_the_most_exact_cause(void **state)
{
    fixture *f = *state;
    write_and_load(f);
    assert_entry(f, "run.ended", "\"completed\"");
    assert_entry(f, "run.message", "null");
    assert_entry(f, "kernels.0.status", "\"ok\"");

    f->gpu.run.status = f->gpu.kernel.status = CW_MISALIGNED;
    f->gpu.run.message = "at 0x3";
    write_and_load(f);
    assert_entry(f, "run.ended", "\"misaligned\"");
    assert_entry(f, "run.message", "\"at 0x3\"");
    assert_entry(f, "kernels.0.status", "\"misaligned\"");

    f->gpu.kernel = (cw_kernel_report){.name = "k"};
    f->facts = (cw_run_facts){.ending = CW_ENDED_PEER_FAILED, .message = "gone"};
    write_and_load(f);
    assert_entry(f, "run.ended", "\"peer_failed\"");
    assert_entry(f, "run.message", "\"gone\"");
    assert_entry(f, "kernels.0.status", "\"unfinished\"");
}

static void any_name_stays_text(void **state)
{
    fixture *f = *state;
    f->gpu.kernel.name = "a\"}\n\xff";
    f->facts.message = "caf\xc3\xa9";
    write_and_load(f);
    assert_entry(f, "kernels.0.name", "\"a\\\"}\\n\\\\xff\"");
    assert_entry(f, "run.message", "\"caf\xc3\xa9\"");
}

static size_t live_blocks, most_live_blocks;

static void *counting_malloc(size_t bytes)
{
    most_live_blocks = cw_max(most_live_blocks, ++live_blocks);
    return malloc(bytes);
}

static void counting_free(void *block)
{
    live_blocks--;
    free(block);
}

static void memory_does_not_grow_with_the_number_of_kernels(void **state)
{
    fixture *f = *state;
    json_set_alloc_funcs(counting_malloc, counting_free);
    assert_true(write_stats(f));
    size_t for_two = most_live_blocks;
    f->gpu.run.kernel_count = 2000;
    assert_true(write_stats(f));
    json_set_alloc_funcs(malloc, free);
    assert_int_equal(most_live_blocks, for_two);
    load(f, "out.json");
    assert_entry(f, "kernels.1999.start_cycle", "1999000");
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state)
{
    fixture *f = *state;
    assert_true(write_stats(f));
    f->gpu.run.kernel_count = 1000;

    struct rlimit before, small;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    small = (struct rlimit){.rlim_cur = 50000, .rlim_max = before.rlim_max};
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &small), 0);
    bool written = write_stats(f);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);

    assert_false(written);
    assert_string_equal(f->error.text, "cannot write statistics to 'out.json': File too large");
    load(f, "out.json");
    assert_entry(f, "kernels.2", "absent");
    assert_int_equal(files_in_folder(), 1);
}

static void a_link_is_followed_and_the_mode_is_kept(void **state)
{
    fixture *f = *state;
    assert_int_equal(mkdir("runs", 0777), 0);
    assert_int_equal(symlink("runs/latest", "out.json"), 0);
    assert_int_equal(symlink("1.json", "runs/latest"), 0);
    assert_true(write_stats(f));
    assert_int_equal(chmod("runs/1.json", 0640), 0);
    assert_true(write_stats(f));

    struct stat status;
    assert_true(lstat("out.json", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(lstat("runs/1.json", &status) == 0 && status.st_mode == (S_IFREG | 0640));
    load(f, "runs/1.json");
}

static void a_fifo_is_written_in_place(void **state)
{
    fixture *f = *state;
    assert_int_equal(mkfifo("out.json", 0600), 0);
    assert_true(cw_stats_check_path(&f->options, &f->error)); // with no reader yet
    int reader = open("out.json", O_RDONLY | O_NONBLOCK);
    assert_true(write_stats(f));
    f->stats = json_loadfd(reader, 0, NULL);
    close(reader);
    assert_entry(f, "run.ended", "\"completed\"");
}

static void the_check_finds_a_bad_path_and_leaves_no_file(void **state)
{
    fixture *f = *state;
    assert_true(cw_stats_check_path(&f->options, &f->error));
    assert_int_equal(files_in_folder(), 0);
    assert_int_equal(symlink("loop", "loop"), 0);
    static const char *const paths[][2] = {
        {"none/out.json", "No such file"}, {".", "Is a directory"}, {"loop", "symbolic links"}};
    for (size_t i = 0; i < CW_COUNT_OF(paths); i++) {
        f->options.stats_path = paths[i][0];
        assert_false(cw_stats_check_path(&f->options, &f->error));
        assert_non_null(strstr(f->error.text, paths[i][1]));
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counters_nest_at_the_dots_and_copies_are_in_totals_only),
        TEST(the_configuration_has_units_only_where_a_file_needs_them),
        TEST(the_ending_names_the_most_exact_cause),
        TEST(any_name_stays_text),
        TEST(memory_does_not_grow_with_the_number_of_kernels),
        TEST(a_failed_write_leaves_the_old_file_and_nothing_else),
        TEST(a_link_is_followed_and_the_mode_is_kept),
        TEST(a_fifo_is_written_in_place),
        TEST(the_check_finds_a_bad_path_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
