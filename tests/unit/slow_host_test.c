// Copies for a host whose memory takes time: that time overlaps the link's.
#include "tests/support/rig.h"

#include <stdio.h>

enum { PS_PER_US = 1000000, CYCLE_PS = 2000 }; // no shipped GPU's cycle is longer
enum { PART_BYTES = 10000, BYTES = CW_HOST_PIECE_BYTES + 25000 };

static uint8_t source[BYTES], target[BYTES];

// The link carries 10,000 bytes in a microsecond.
static void open_gpu(rig *gpu, const char *more)
{
    char settings[200];
    (void)snprintf(settings, sizeof settings, "host.latency=1us host.bandwidth=10GB/s %s", more);
    rig_open(gpu, (rig_options){.settings = settings});
}

static cw_host_notice next_notice(rig *gpu)
{
    cw_host_notice notice;
    cw_error error;
    while (!cw_gpu_host_receive(gpu->gpu, &notice))
        assert_true(cw_gpu_step(gpu->gpu, CW_NEVER, &error));
    gpu->now_ps = notice.time_ps;
    return notice;
}

// From the READ to the DONE of a copy that needs the link for 10 us.
static cw_time upload_ps(cw_time reading_ps)
{
    rig gpu;
    open_gpu(&gpu, "");
    const cw_host_command copy = {
        .kind = CW_COMMAND_COPY_TO_DEVICE, .address = rig_allocate(&gpu, 100000), .bytes = 100000};
    assert_int_equal(rig_command(&gpu, copy), CW_OK);
    const cw_host_notice read = next_notice(&gpu);
    assert_int_equal(read.kind, CW_NOTICE_READ);
    gpu.now_ps += reading_ps;
    rig_send(&gpu,
             (cw_host_command){
                 .kind = CW_COMMAND_DATA, .id = read.id, .data = source, .data_bytes = read.bytes});
    const cw_host_notice done = next_notice(&gpu);
    assert_int_equal(done.kind, CW_NOTICE_DONE);
    rig_close(&gpu);
    return done.time_ps - read.time_ps;
}

static void an_upload_takes_the_longer_of_the_two_times(void **state)
{
    (void)state;
    assert_in_range(upload_ps(0), 12 * PS_PER_US, 12 * PS_PER_US + 2 * CYCLE_PS);
    assert_int_equal(upload_ps(9ULL * PS_PER_US), upload_ps(0));
    assert_in_range(upload_ps(30ULL * PS_PER_US), 32 * PS_PER_US, 32 * PS_PER_US + 2 * CYCLE_PS);
}

typedef struct download {
    cw_time total_ps;
    unsigned writes;
} download;

// Each write must come no sooner than the link has carried it, and at most `lag_ps` later.
static download run_download(const char *settings, cw_time lag_ps)
{
    rig gpu;
    open_gpu(&gpu, settings);
    for (size_t i = 0; i < BYTES; i++)
        source[i] = (uint8_t)(i * i >> 7);
    memset(target, 0, BYTES);
    const uint64_t bytes = BYTES - 3; // so that lines straddle the parts
    const cw_host_command copy = {.kind = CW_COMMAND_COPY_TO_HOST,
                                  .address = rig_upload(&gpu, source, BYTES) + 3,
                                  .bytes = bytes};
    assert_int_equal(rig_command(&gpu, copy), CW_OK);
    const cw_time start_ps = gpu.now_ps;
    download seen = {0};
    uint64_t written = 0;
    for (cw_host_notice notice; (notice = next_notice(&gpu)).kind == CW_NOTICE_WRITE;) {
        assert_int_equal(notice.address, written);
        memcpy(target + written, notice.data, notice.data_bytes);
        written += notice.data_bytes;
        const cw_time carried_ps = written * PS_PER_US / PART_BYTES;
        assert_in_range(notice.time_ps - start_ps, carried_ps, carried_ps + lag_ps);
        seen.writes++;
    }
    assert_memory_equal(target, source + 3, bytes);
    seen.total_ps = gpu.now_ps - start_ps;
    rig_close(&gpu);
    return seen;
}

static void compare_downloads(const char *whole, const char *in_parts, cw_time lag_ps)
{
    const download first = run_download(whole, lag_ps), second = run_download(in_parts, lag_ps);
    assert_int_equal(first.writes, 2);
    assert_int_equal(second.writes, 105 + 3);
    assert_int_equal(second.total_ps, first.total_ps);
}

static void a_download_comes_in_parts_and_takes_as_long(void **state)
{
    (void)state;
    compare_downloads("", "host.write_size=10000", 3ULL * CYCLE_PS);
    compare_downloads("copy.detailed=on", "copy.detailed=on host.write_size=10000",
                      2ULL * PS_PER_US);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upload_takes_the_longer_of_the_two_times),
        cmocka_unit_test(a_download_comes_in_parts_and_takes_as_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
