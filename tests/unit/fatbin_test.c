// Fat binaries are put together here byte by byte, with the offsets that nvcc uses.
#include "frontend/cuda/elf_file.h"
#include "frontend/cuda/fatbin.h"

#include <lz4.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include <cmocka.h>

enum { PLAIN = 0x11, LZ4 = 0x2011, ZSTD = 0x8011, ONE_CHIP = 0x100011 };
enum { FIRST_ENTRY = 16, ENTRY_HEADER = 80 };

static const char text[] = ".version 9.0\n.target sm_75\nret; ret; ret; ret; ret; ret; ret; ret;\n";
static const unsigned packings[] = {PLAIN, LZ4, ZSTD};

typedef struct fatbin {
    char bytes[2048];
    size_t size;
} fatbin;

static void put(char *at, uint64_t value, size_t bytes)
{
    memcpy(at, &value, bytes);
}

static fatbin empty(void)
{
    return (fatbin){.bytes = "\x50\xed\x55\xba\x01\x00\x10", .size = FIRST_ENTRY};
}

static void add(fatbin *to, cw_image_kind kind, unsigned target, unsigned flags,
                const char *content)
{
    char *entry = to->bytes + to->size, *payload = entry + ENTRY_HEADER;
    size_t plain = strlen(content) + 1, packed = plain;
    if (flags == ZSTD)
        packed = ZSTD_compress(payload, 512, content, plain, 1);
    else if (flags == LZ4)
        packed = (size_t)LZ4_compress_default(content, payload, (int)plain, 512);
    else
        memcpy(payload, content, plain);
    if (flags == ZSTD || flags == LZ4) {
        put(entry + 16, packed, 4);
        put(entry + 56, plain, 8);
    }
    put(entry, kind, 2);
    put(entry + 4, ENTRY_HEADER, 4);
    put(entry + 8, cw_round_up(packed, 8), 8);
    put(entry + 28, target, 4);
    put(entry + 32, 64, 4);
    put(entry + 36, 4, 4);
    put(entry + 40, flags, 8);
    memcpy(entry + 64, "k.cu", 5);
    to->size += ENTRY_HEADER + cw_round_up(packed, 8);
    put(to->bytes + 8, to->size - FIRST_ENTRY, 8);
}

// Reads from a block of exactly the right size, so that a sanitizer sees any overrun.
static bool extract(const fatbin *from, unsigned target, cw_image *image, cw_error *error)
{
    char *exact = malloc(from->size);
    assert_non_null(exact);
    memcpy(exact, from->bytes, from->size);
    bool read = cw_fatbin_extract(exact, from->size, CW_IMAGE_PTX, target, image, error);
    free(exact);
    return read;
}

static void assert_yields(const fatbin *from, unsigned target, const char *expected)
{
    cw_image image;
    cw_error error;
    assert_true(extract(from, target, &image, &error));
    assert_string_equal(image.data, expected);
    assert_int_equal(image.bytes, strlen(expected));
    assert_string_equal(image.name, "k.cu");
    free(image.data);
}

static void assert_refused(const fatbin *from, const char *phrase)
{
    cw_image image;
    cw_error error;
    assert_false(extract(from, 75, &image, &error));
    assert_null(image.data);
    assert_non_null(strstr(error.text, phrase));
}

static fatbin holding_text(unsigned flags)
{
    fatbin one = empty();
    add(&one, CW_IMAGE_PTX, 75, flags, text);
    return one;
}

static void every_packing_gives_the_text_back(void **state)
{
    (void)state;
    for (size_t i = 0; i < CW_COUNT_OF(packings); i++) {
        fatbin one = holding_text(packings[i]);
        assert_yields(&one, 75, text);
    }
}

static void the_newest_target_that_fits_wins_or_else_the_oldest(void **state)
{
    (void)state;
    fatbin several = empty();
    add(&several, CW_IMAGE_PTX, 90, ONE_CHIP, "90a");
    add(&several, CW_IMAGE_CUBIN, 86, PLAIN, "cubin");
    add(&several, CW_IMAGE_PTX, 75, PLAIN, "75");
    add(&several, CW_IMAGE_PTX, 90, PLAIN, "90");
    add(&several, CW_IMAGE_PTX, 80, PLAIN, "80");
    assert_yields(&several, 70, "75");
    assert_yields(&several, 80, "80");
    assert_yields(&several, 89, "80");
    assert_yields(&several, 90, "90");
}

static void having_no_ptx_is_not_damage(void **state)
{
    (void)state;
    fatbin machine_code = empty();
    add(&machine_code, CW_IMAGE_CUBIN, 80, PLAIN, "cubin");
    cw_image image;
    cw_error error;
    assert_true(extract(&machine_code, 80, &image, &error));
    assert_null(image.data);
}

static void a_cut_at_any_length_is_refused(void **state)
{
    (void)state;
    const fatbin whole = holding_text(ZSTD);
    for (size_t size = 1; size < whole.size; size++) {
        fatbin cut = whole;
        cut.size = size;
        assert_refused(&cut, "cut short");
        if (size > FIRST_ENTRY) { // and when the container's header agrees with the cut
            put(cut.bytes + 8, size - FIRST_ENTRY, 8);
            assert_refused(&cut, "entry");
        }
    }
}

static void each_impossible_field_is_named(void **state)
{
    (void)state;
    static const struct {
        size_t offset, bytes;
        uint64_t value;
        const char *phrase;
    } damages[] = {
        {0, 4, 0x464c457f, "header"},
        {FIRST_ENTRY + 4, 4, 0, "size is impossible"},
        {FIRST_ENTRY + 8, 8, UINT64_MAX - 63, "size is impossible"},
        {FIRST_ENTRY + 16, 4, 4096, "outside"},
        {FIRST_ENTRY + 32, 4, UINT32_MAX, "outside"},
        {FIRST_ENTRY + 56, 8, 1ULL << 40, "limit"},
        {FIRST_ENTRY + 56, 8, sizeof text + 1, "decompressed"},
        {FIRST_ENTRY + ENTRY_HEADER, 4, UINT32_MAX, "decompressed"},
    };
    for (size_t i = 0; i < 2 * CW_COUNT_OF(damages); i++) {
        fatbin damaged = holding_text(i % 2 ? LZ4 : ZSTD);
        put(damaged.bytes + damages[i / 2].offset, damages[i / 2].value, damages[i / 2].bytes);
        assert_refused(&damaged, damages[i / 2].phrase);
    }
}

static void any_flipped_bit_gives_an_image_or_a_message(void **state)
{
    (void)state;
    for (size_t i = 0; i < CW_COUNT_OF(packings); i++) {
        const fatbin whole = holding_text(packings[i]);
        for (size_t bit = 0; bit < 8 * whole.size; bit++) {
            fatbin damaged = whole;
            damaged.bytes[bit / 8] ^= (char)(1 << bit % 8);
            cw_image image;
            cw_error error = {""};
            if (!extract(&damaged, 75, &image, &error))
                assert_true(error.text[0] && !image.data);
            else if (image.data)
                assert_int_equal(strlen(image.data), image.bytes);
            free(image.data);
        }
    }
}

static void a_cubin_that_is_not_elf_has_no_register_count(void **state)
{
    (void)state;
    char bytes[] = "\177ELF, but then nothing of the kind";
    assert_int_equal(cw_cubin_registers(&(cw_image){.data = bytes, .bytes = sizeof bytes}, "k"), 0);
    assert_int_equal(cw_cubin_registers(&(cw_image){0}, "k"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_packing_gives_the_text_back),
        cmocka_unit_test(the_newest_target_that_fits_wins_or_else_the_oldest),
        cmocka_unit_test(having_no_ptx_is_not_damage),
        cmocka_unit_test(a_cut_at_any_length_is_refused),
        cmocka_unit_test(each_impossible_field_is_named),
        cmocka_unit_test(any_flipped_bit_gives_an_image_or_a_message),
        cmocka_unit_test(a_cubin_that_is_not_elf_has_no_register_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
