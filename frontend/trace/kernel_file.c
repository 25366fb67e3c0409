#include "frontend/trace/kernel_file.h"

#include "frontend/trace/body.h"
#include "frontend/trace/encoder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct held_block {
    cw_traced_block block;
    struct held_block *next, **link; // among its file's
} held_block;

typedef struct kernel_file {
    cw_traced_kernel traced;
    const char *path;
    trace_setting *setting;
    trace_lines *lines;
    trace_header header;
    trace_body *body;
    uint32_t next_block[3];
    uint64_t blocks_read;
    held_block *blocks;
    trace_encoder encoder;
} kernel_file;

static bool is_chunked(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && cw_span_is(cw_span_of(dot), ".tracez");
}

// Leaves *lines open even after a failure. *text_bytes is the header's length in a .tracez.
static bool read_header(const char *path, trace_lines **lines, uint64_t *text_bytes,
                        trace_header *header, cw_error *error)
{
    cw_error cause;
    *header = (trace_header){0};
    *text_bytes = UINT64_MAX;
    *lines = NULL;
    if (!is_chunked(path) || cw_trace_chunked_header_bytes(path, text_bytes, &cause))
        *lines = cw_trace_lines_open(path, *text_bytes, &cause);
    if (!*lines) {
        cw_fail(error, "%.1000s: %.1000s", path, cause.text);
        return false;
    }
    return cw_trace_header_read(*lines, header, &cause) ||
           cw_fail(error, "%.1000s:%" PRIu64 ": %.1000s", path,
                   cw_max(cw_trace_lines_number(*lines), 1), cause.text);
}

bool cw_trace_file_header(const char *path, trace_header *header, cw_error *error)
{
    trace_lines *lines;
    uint64_t text_bytes;
    const bool read = read_header(path, &lines, &text_bytes, header, error);
    cw_trace_lines_close(lines);
    return read;
}

static bool fail_here(const kernel_file *file, const cw_error *cause, cw_error *error)
{
    cw_fail(error, "%.1000s", file->path);
    file->body->add_place(file->body, error);
    return cw_fail_more(error, ": %.900s", cause->text);
}

static uint64_t grid_blocks(const trace_header *header)
{
    return (uint64_t)header->grid[0] * header->grid[1] * header->grid[2];
}

static void warn(const kernel_file *file)
{
    trace_warned *warned = &file->setting->warned;
    cw_trace_warn_of_blocks(warned, file->path, file->blocks_read, grid_blocks(&file->header));
    if (file->encoder.has_unseen_waits)
        cw_trace_warn_of_waits(warned, file->path);
    cw_trace_warn_of_units(warned, file->setting->map.config, &file->traced.kernel);
}

static bool look_for_block(kernel_file *file, cw_error *error)
{
    const uint32_t *at = file->next_block, *grid = file->header.grid;
    const trace_found found = file->body->next_block(file->body, file->next_block, error);
    file->traced.has_more_blocks = found == TRACE_FOUND;
    if (found == TRACE_END && !file->blocks_read)
        return cw_fail(error, "the file is truncated: it has no thread block");
    if (found == TRACE_END)
        warn(file);
    if (found != TRACE_FOUND)
        return found == TRACE_END;
    if (at[0] >= grid[0] || at[1] >= grid[1] || at[2] >= grid[2])
        return cw_fail(error, "block (%u,%u,%u) is outside the grid of (%u,%u,%u)", at[0], at[1],
                       at[2], grid[0], grid[1], grid[2]);
    return file->blocks_read < grid_blocks(&file->header) ||
           cw_fail(error, "there are more blocks than the grid's %" PRIu64, file->blocks_read);
}

static trace_body *start_body(kernel_file *file, uint64_t text_bytes)
{
    if (is_chunked(file->path))
        return cw_trace_chunked_body(file->path, text_bytes, &file->header);
    return file->header.is_ungrouped ? cw_trace_ungrouped_body(file->lines)
                                     : cw_trace_grouped_body(file->lines, &file->header);
}

static bool start(kernel_file *file, char **name, cw_error *error)
{
    const trace_header *header = &file->header;
    uint64_t text_bytes;
    if (!read_header(file->path, &file->lines, &text_bytes, &file->header, error))
        return false;
    cw_kernel *kernel = &file->traced.kernel;
    *name = *name ? *name : strdup(header->name);
    *kernel = (cw_kernel){.name = *name,
                          .module_name = file->path,
                          .facts = {.registers = header->registers,
                                    .shared_bytes = header->shared_bytes,
                                    .max_threads = CW_MAX_BLOCK_THREADS}};
    memcpy(file->traced.grid, header->grid, sizeof header->grid);
    memcpy(file->traced.block, header->block, sizeof header->block);
    file->encoder.header = header;
    file->encoder.map = &file->setting->map;
    file->body = start_body(file, text_bytes);
    if (!*name || !file->body ||
        !cw_trace_program_init(&file->encoder.program, kernel, header->binary_version))
        return cw_fail(error, "%.1000s: out of memory", file->path);
    cw_error cause;
    return look_for_block(file, &cause) || fail_here(file, &cause, error);
}

cw_traced_kernel *cw_trace_file_open(const char *path, trace_setting *setting, char **name,
                                     cw_error *error)
{
    kernel_file *file = calloc(1, sizeof *file);
    if (!file) {
        cw_fail(error, "%.1000s: out of memory", path);
        return NULL;
    }
    file->path = path;
    file->setting = setting;
    if (start(file, name, error))
        return &file->traced;
    cw_trace_file_close(&file->traced);
    return NULL;
}

static bool read_warp(kernel_file *file, cw_traced_block *block, uint64_t warp, cw_error *error)
{
    const uint32_t *size = file->header.block, threads = size[0] * size[1] * size[2];
    if (warp >= cw_divide_up(threads, CW_LANES))
        return cw_fail(error, "there is no warp %" PRIu64 " in a block of %u threads", warp,
                       threads);
    if (block->warps[warp])
        return cw_fail(error, "the block has warp %" PRIu64 " twice", warp);
    cw_trace_encoder_start(&file->encoder,
                           (uint32_t)((1ULL << cw_min(threads - warp * CW_LANES, CW_LANES)) - 1));
    trace_cursor line;
    trace_found found;
    while ((found = file->body->next_line(file->body, &line, error)) == TRACE_FOUND)
        if (!cw_trace_encoder_add(&file->encoder, line, error))
            return false;
    if (found == TRACE_END)
        block->warps[warp] = cw_trace_encoder_finish(&file->encoder, error);
    return block->warps[warp] != NULL;
}

static bool read_block(kernel_file *file, cw_error *error)
{
    held_block *held = calloc(1, sizeof *held);
    if (!held)
        return cw_fail(error, "out of memory");
    held->next = file->blocks;
    held->link = &file->blocks;
    if (held->next)
        held->next->link = &held->next;
    file->blocks = held;
    file->encoder.flops = held->block.flops;
    uint64_t warp;
    trace_found found;
    while ((found = file->body->next_warp(file->body, &warp, error)) == TRACE_FOUND)
        if (!read_warp(file, &held->block, warp, error))
            return false;
    file->blocks_read++;
    return found == TRACE_END && look_for_block(file, error);
}

cw_traced_block *cw_trace_file_read_block(cw_traced_kernel *kernel, cw_error *error)
{
    kernel_file *file = (kernel_file *)kernel;
    cw_error cause;
    return read_block(file, &cause) || fail_here(file, &cause, error) ? &file->blocks->block : NULL;
}

static void free_block(held_block *held)
{
    for (size_t i = 0; i < CW_COUNT_OF(held->block.warps); i++)
        cw_trace_store_drop(held->block.warps[i]);
    free(held);
}

void cw_trace_file_drop_block(cw_traced_block *block)
{
    held_block *held = (held_block *)block;
    *held->link = held->next;
    if (held->next)
        held->next->link = held->link;
    free_block(held);
}

void cw_trace_file_close(cw_traced_kernel *kernel)
{
    kernel_file *file = (kernel_file *)kernel;
    for (held_block *held = file->blocks, *next; held; held = next) {
        next = held->next;
        free_block(held);
    }
    if (file->body)
        file->body->close(file->body);
    cw_trace_lines_close(file->lines);
    cw_trace_program_release(&file->encoder.program);
    cw_trace_store_release(&file->encoder.store);
    free(file->header.name);
    free(file);
}
