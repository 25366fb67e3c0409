#include "frontend/sweep/digest.h"

#include "frontend/sweep/folder.h"
#include "frontend/sweep/workloads.h"
#include "frontend/trace/list.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Every job would have to read it. The size and the time stand for a larger file.
enum { MOST_BYTES_READ = 256 << 20 };

static uint64_t mix(uint64_t so_far, uint64_t word)
{
    for (int round = 0; round < 2; round++, word = 0) {
        so_far = (so_far ^ word) * 0x9e3779b97f4a7c15U;
        so_far ^= so_far >> 32;
    }
    return so_far;
}

uint64_t cw_digest(uint64_t so_far, const void *data, size_t bytes)
{
    const char *next = data, *end = next + bytes;
    uint64_t word, tail = 0;
    for (; (size_t)(end - next) >= sizeof word; next += sizeof word) {
        memcpy(&word, next, sizeof word);
        so_far = mix(so_far, word);
    }
    memcpy(&tail, next, (size_t)(end - next));
    return mix(mix(so_far, tail), bytes + 1);
}

cw_digest_text cw_digest_format(uint64_t digest)
{
    cw_digest_text formatted;
    (void)snprintf(formatted.text, sizeof formatted.text, "%016" PRIx64, digest);
    return formatted;
}

// Whole seconds, which are all that some file systems and archives keep.
static uint64_t mix_size_and_time(uint64_t so_far, const struct stat *file)
{
    return mix(mix(so_far, (uint64_t)file->st_size), (uint64_t)file->st_mtime);
}

static uint64_t mix_content(uint64_t so_far, const char *path)
{
    FILE *file = fopen(path, "re");
    char piece[1 << 16];
    for (size_t bytes; file && (bytes = fread(piece, 1, sizeof piece, file));)
        so_far = cw_digest(so_far, piece, bytes);
    if (file)
        (void)fclose(file);
    return so_far;
}

static uint64_t mix_kernels(uint64_t so_far, const char *list_path)
{
    trace_list list;
    cw_error ignored; // the run will say it
    struct stat file;
    if (cw_trace_list_load(&list, list_path, &ignored))
        for (size_t i = 0; i < list.launch_count; i++)
            if (stat(list.launches[i].path, &file) == 0)
                so_far = mix_size_and_time(so_far, &file);
    cw_trace_list_release(&list);
    return so_far;
}

static cw_digest_text read_digest(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return (cw_digest_text){CW_NO_FILE};
    const uint64_t own =
        file.st_size > MOST_BYTES_READ ? mix_size_and_time(0, &file) : mix_content(0, path);
    return cw_digest_format(cw_workload_kind_of(path) == CW_TRACE ? mix_kernels(own, path) : own);
}

cw_digest_text cw_file_digest(json_t *cache, const char *directory, const char *path)
{
    const cw_path whole = cw_path_in(directory, path);
    const char *known = json_string_value(json_object_get(cache, whole.text));
    cw_digest_text digest;
    if (known) {
        memcpy(digest.text, known, strlen(known) + 1);
    } else {
        digest = read_digest(whole.text);
        json_object_set_new_nocheck(cache, whole.text, json_string(digest.text));
    }
    return digest;
}

uint64_t cw_file_stamp(const char *directory, const char *path)
{
    struct stat file;
    if (stat(cw_path_in(directory, path).text, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    return mix(mix(mix_size_and_time(0, &file), (uint64_t)file.st_mtim.tv_nsec), file.st_ino);
}

cw_digest_text cw_build_digest(json_t *cache)
{
    static const char *const files[] = {"bin/cowarp",
                                        "lib/cowarp/libcudart.so.13",
                                        "lib/cowarp/libcudart.so.12",
                                        "lib/cowarp/libcuda.so.1",
                                        "lib/cowarp/libcowarp-qemu.so",
                                        "lib/cowarp/libcowarp-redirect.so"};
    cw_path self = cw_own_path();
    const char *prefix = dirname(dirname(self.text));
    uint64_t all = 0;
    for (size_t i = 0; i < CW_COUNT_OF(files); i++) {
        const cw_digest_text one = cw_file_digest(cache, prefix, files[i]);
        all = cw_digest(all, one.text, strlen(one.text));
    }
    return cw_digest_format(all);
}
