#include "tests/support/ptx_rig.h"

#include <stdlib.h>
#include <string.h>

enum { DYNAMIC_SHARED_BYTES = 256 };

void ptx_text_open(ptx_text *text)
{
    text->stream = open_memstream(&text->text, &text->bytes);
    assert_non_null(text->stream);
}

void ptx_text_add(ptx_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(text->stream, format, arguments);
    va_end(arguments);
}

void ptx_text_repeat(ptx_text *text, const char *piece, unsigned count)
{
    while (count--)
        (void)fputs(piece, text->stream);
}

char *ptx_text_close(ptx_text *text)
{
    assert_int_equal(fclose(text->stream), 0);
    return text->text;
}

cw_module *ptx_load(const char *text)
{
    cw_error error;
    cw_module *module = cw_ptx_compiler.load("test.ptx", text, strlen(text), &error);
    if (!module)
        fail_msg("%s", error.text);
    return module;
}

const cw_kernel *ptx_lower(cw_module *module)
{
    cw_error error;
    const cw_kernel *kernel = NULL;
    if (cw_ptx_compiler.lower(module, "k", true, &kernel, &error) != CW_OK)
        fail_msg("%s", error.text);
    return kernel;
}

void ptx_assert_holds(const char *text, const char *phrase)
{
    if (!strstr(text, phrase))
        fail_msg("\"%s\" is not in:\n%s", phrase, text);
}

void ptx_assert_load_fails(const char *text, const char *phrase)
{
    cw_error error;
    if (cw_ptx_compiler.load("test.ptx", text, strlen(text), &error))
        fail_msg("it loads, and should fail with \"%s\"", phrase);
    ptx_assert_holds(error.text, phrase);
}

void ptx_assert_lower_fails(const char *text, const char *phrase)
{
    cw_error error;
    const cw_kernel *kernel;
    cw_module *module = ptx_load(text);
    if (cw_ptx_compiler.lower(module, "k", true, &kernel, &error) != CW_BAD_PTX)
        fail_msg("it lowers, and should fail with \"%s\"", phrase);
    cw_ptx_compiler.unload(module);
    ptx_assert_holds(error.text, phrase);
}

static cw_counters run_with(rig_options options, const char *text, uint32_t threads,
                            const uint32_t *before, uint32_t *after, size_t bytes)
{
    rig gpu;
    rig_kernel kernel;
    rig_open(&gpu, options);
    uint64_t address = rig_upload(&gpu, before, bytes);
    rig_launch launch = {
        .block = {threads}, .shared_bytes = DYNAMIC_SHARED_BYTES, .arguments = {address}};
    if (rig_load(&gpu, text, "k", &kernel) != CW_OK || rig_run(&gpu, &kernel, launch) != CW_OK)
        fail_msg("%s", gpu.message.text);
    rig_download(&gpu, after, address, bytes);
    cw_counters counters = rig_report(&gpu).counters;
    rig_close(&gpu);
    return counters;
}

cw_counters ptx_run(const char *text, uint32_t threads, uint32_t *words, size_t count)
{
    size_t bytes = count * sizeof *words;
    uint32_t *reference = malloc(bytes);
    cw_counters plain =
        run_with((rig_options){.compiler = &cw_ptx_plain_compiler, .functional = true}, text,
                 threads, words, reference, bytes);
    uint32_t *again = malloc(bytes);
    const cw_counters for_machine = run_with((rig_options){.settings = "sm.machine_code=sm_90"},
                                             text, threads, words, again, bytes);
    assert_memory_equal(again, reference, bytes);
    free(again);
    assert_int_equal(for_machine.thread_instructions, plain.thread_instructions);
    cw_counters optimised = run_with((rig_options){0}, text, threads, words, words, bytes);
    assert_memory_equal(words, reference, bytes);
    free(reference);
    assert_int_equal(optimised.warp_instructions, plain.warp_instructions);
    assert_int_equal(optimised.thread_instructions, plain.thread_instructions);
    return optimised;
}
