#include "tests/support/rig.h"

#include "frontend/base/say.h"
#include "frontend/config/builder.h"
#include "frontend/ptx/ptx.h"
#include "gpu_model/host_access.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must(bool succeeded, const cw_error *error)
{
    if (!succeeded)
        fail_msg("%s", error->text);
}

static void configure(cw_config *config, rig_options options)
{
    cw_error error;
    cw_builder *builder = calloc(1, sizeof *builder);
    must(cw_builder_start(builder, cw_say, &error), &error);
    must(cw_builder_load(builder, options.config ? options.config : "small", &error), &error);
    char *settings = strdup(options.settings ? options.settings : ""), *rest = NULL;
    for (char *one = strtok_r(settings, " ", &rest); one; one = strtok_r(NULL, " ", &rest))
        must(cw_builder_set(builder, one, &error), &error);
    must(cw_builder_finish(builder, &error), &error);
    *config = builder->config;
    free(settings);
    free(builder);
}

void rig_open(rig *gpu, rig_options options)
{
    *gpu = (rig){0};
    cw_error error;
    configure(&gpu->config, options);
    const cw_gpu_setup setup = {.config = &gpu->config,
                                .compiler = options.compiler ? options.compiler : &cw_ptx_compiler,
                                .functional = options.functional,
                                .threads = options.threads,
                                .max_cycles = options.max_cycles ? options.max_cycles : 20000000};
    gpu->gpu = cw_gpu_create(&setup, &error);
    must(gpu->gpu != NULL, &error);
}

void rig_close(rig *gpu)
{
    cw_gpu_destroy(gpu->gpu);
}

void rig_send(rig *gpu, cw_host_command command)
{
    cw_error error;
    command.time_ps = gpu->now_ps + gpu->config.host_latency_ps;
    must(cw_gpu_host_send(gpu->gpu, &command, &error), &error);
}

static void take_text(rig *gpu, const cw_host_notice *notice)
{
    char *printed = gpu->printed[notice->value == CW_TEXT_ERRORS];
    assert_true(strlen(printed) + notice->data_bytes < RIG_TEXT_BYTES);
    if (notice->data_bytes)
        strncat(printed, (const char *)notice->data, notice->data_bytes);
    gpu->lost_bytes += notice->bytes;
}

static void serve_accesses(rig *gpu, const cw_host_notice *notice)
{
    uint8_t *results = malloc(notice->bytes + 1), *result = results;
    cw_host_accesses rest = {notice->data, notice->data_bytes};
    cw_host_access access;
    for (const uint8_t *operand; (operand = cw_host_accesses_next(&rest, &access));) {
        cw_host_access_perform(&access, operand, (uint8_t *)access.address, result);
        result += cw_host_result_bytes(&access);
    }
    assert_true(!rest.bytes && result == results + notice->bytes);
    if (notice->bytes)
        rig_send(gpu, (cw_host_command){.kind = CW_COMMAND_RESULTS,
                                        .id = notice->value,
                                        .data = results,
                                        .data_bytes = notice->bytes});
    free(results);
}

// Takes one notice, and does what it asks.
static cw_host_notice take_notice(rig *gpu)
{
    cw_host_notice notice;
    cw_error error;
    while (!cw_gpu_host_receive(gpu->gpu, &notice)) {
        assert_true(cw_gpu_next_ps(gpu->gpu) != CW_NEVER);
        must(cw_gpu_step(gpu->gpu, CW_NEVER, &error), &error);
    }
    gpu->now_ps = notice.time_ps;
    if (notice.status != CW_OK && notice.text)
        cw_fail(&gpu->message, "%s", notice.text);
    if (notice.kind == CW_NOTICE_DONE) {
        gpu->unfinished--;
        gpu->status = gpu->status == CW_OK ? notice.status : gpu->status;
    } else if (notice.kind == CW_NOTICE_TEXT) {
        take_text(gpu, &notice);
    } else if (notice.kind == CW_NOTICE_ACCESS) {
        serve_accesses(gpu, &notice);
    } else if (notice.kind == CW_NOTICE_WRITE) {
        memcpy((void *)notice.address, notice.data, notice.data_bytes);
    } else if (notice.kind == CW_NOTICE_READ) {
        rig_send(gpu, (cw_host_command){.kind = CW_COMMAND_DATA,
                                        .id = notice.id,
                                        .host_address = notice.address,
                                        .data = (const uint8_t *)notice.address,
                                        .data_bytes = notice.bytes});
    }
    return notice;
}

cw_status rig_command(rig *gpu, cw_host_command command)
{
    command.id = ++gpu->last_id;
    rig_send(gpu, command);
    do
        gpu->answer = take_notice(gpu);
    while (gpu->answer.kind != CW_NOTICE_ANSWER);
    gpu->unfinished += gpu->answer.status == CW_OK && cw_is_stream_command(command.kind);
    return gpu->answer.status;
}

cw_status rig_finish(rig *gpu)
{
    while (gpu->unfinished)
        take_notice(gpu);
    return gpu->status;
}

static void must_do(rig *gpu, cw_host_command command)
{
    must(rig_command(gpu, command) == CW_OK, &gpu->message);
    if (cw_is_stream_command(command.kind))
        must(rig_finish(gpu) == CW_OK, &gpu->message);
}

uint64_t rig_allocate(rig *gpu, uint64_t bytes)
{
    must_do(gpu, (cw_host_command){.kind = CW_COMMAND_ALLOCATE, .bytes = bytes});
    return gpu->answer.address;
}

uint64_t rig_map(rig *gpu, void *memory, size_t bytes, cw_map_kind kind)
{
    must_do(gpu, (cw_host_command){.kind = CW_COMMAND_MAP,
                                   .address = (uintptr_t)memory,
                                   .bytes = bytes,
                                   .value = kind});
    return (uintptr_t)memory;
}

static void copy(rig *gpu, cw_command_kind kind, uint64_t address, const void *host, size_t bytes)
{
    must_do(gpu,
            (cw_host_command){
                .kind = kind, .address = address, .host_address = (uintptr_t)host, .bytes = bytes});
}

uint64_t rig_upload(rig *gpu, const void *data, size_t bytes)
{
    uint64_t address = rig_allocate(gpu, bytes);
    copy(gpu, CW_COMMAND_COPY_TO_DEVICE, address, data, bytes);
    return address;
}

void rig_download(rig *gpu, void *to, uint64_t address, size_t bytes)
{
    copy(gpu, CW_COMMAND_COPY_TO_HOST, address, to, bytes);
}

cw_status rig_load(rig *gpu, const char *ptx, const char *name, rig_kernel *kernel)
{
    cw_status status = rig_command(gpu, (cw_host_command){.kind = CW_COMMAND_LOAD_MODULE,
                                                          .name = "test.ptx",
                                                          .data = (const uint8_t *)ptx,
                                                          .data_bytes = strlen(ptx)});
    if (status == CW_OK)
        status = rig_command(gpu, (cw_host_command){.kind = CW_COMMAND_FIND_KERNEL,
                                                    .handle = gpu->answer.value,
                                                    .name = name});
    *kernel = (rig_kernel){.handle = gpu->answer.value, .facts = gpu->answer.kernel};
    assert_true(kernel->facts.parameter_count <= CW_COUNT_OF(kernel->parameters));
    for (size_t i = 0; i < kernel->facts.parameter_count; i++)
        kernel->parameters[i] = kernel->facts.parameters[i];
    kernel->facts.parameters = NULL;
    return status;
}

rig_kernel rig_load_body(rig *gpu, const char *format, ...)
{
    char *ptx = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&ptx, &bytes);
    // All on one line, so that the body starts on line 5.
    (void)fputs(RIG_HEADER
                ".entry k(.param .u64 p0, .param .u64 p1, .param .u64 p2, .param .u64 p3) {"
                ".reg .b32 %r<100>; .reg .b64 %rd<100>; .reg .f32 %f<100>; .reg .f64 %fd<100>;"
                ".reg .pred %p<100>; ld.param.u64 %rd0, [p0]; ld.param.u64 %rd1, [p1];"
                "ld.param.u64 %rd2, [p2]; ld.param.u64 %rd3, [p3]; mov.u32 %r0, %tid.x;\n",
                text);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(text, format, arguments);
    va_end(arguments);
    (void)fputs("\nret;\n}\n", text);
    (void)fclose(text);
    rig_kernel kernel;
    cw_status status = rig_load(gpu, ptx, "k", &kernel);
    free(ptx);
    must(status == CW_OK, &gpu->message);
    return kernel;
}

cw_status rig_start(rig *gpu, const rig_kernel *kernel, rig_launch launch)
{
    uint8_t parameters[1024] = {0};
    assert_true(kernel->facts.parameter_bytes <= sizeof parameters);
    for (size_t i = 0; i < kernel->facts.parameter_count; i++)
        memcpy(parameters + kernel->parameters[i].offset, &launch.arguments[i],
               cw_min(kernel->parameters[i].bytes, sizeof(uint64_t)));
    cw_host_command command = {.kind = CW_COMMAND_LAUNCH,
                               .flags = launch.flags,
                               .priority = launch.priority,
                               .stream = launch.stream,
                               .handle = kernel->handle,
                               .shared_bytes = launch.shared_bytes,
                               .data = parameters,
                               .data_bytes = kernel->facts.parameter_bytes};
    for (int axis = 0; axis < 3; axis++) {
        command.grid[axis] = (uint32_t)cw_max(launch.grid[axis], 1);
        command.block[axis] = (uint32_t)cw_max(launch.block[axis], 1);
    }
    return rig_command(gpu, command);
}

cw_status rig_run(rig *gpu, const rig_kernel *kernel, rig_launch launch)
{
    cw_status status = rig_start(gpu, kernel, launch);
    return status == CW_OK ? rig_finish(gpu) : status;
}

cw_kernel_report rig_report(const rig *gpu)
{
    cw_gpu_report run;
    cw_gpu_report_run(gpu->gpu, &run);
    assert_true(run.kernel_count > 0);
    cw_kernel_report report;
    cw_gpu_report_kernel(gpu->gpu, run.kernel_count - 1, &report);
    return report;
}
