// mma.sync: D = A * B + C, with the matrices spread over the lanes.
//
// In the ISA's layouts, lanes 4g to 4g+3 hold row g of a tile, so a register read in lane order
// is a row-major tile of 8 rows. A's registers are its upper and lower tile for each step along k.
// B's are tiles of its transpose. C and D are 8 columns wide: one register a tile in f16, else
// two, with the even and the odd columns.
//
// Products are added one by one in order of k, rounding to nearest, and an f16 result is rounded
// once at the end. The ISA leaves both choices open.
#include "gpu_model/exec/ops/halves.h"

enum { ROWS = 8, COLUMNS = 8, TILE = ROWS * COLUMNS };

// Where each matrix starts among the operands, and the shape in tiles.
typedef struct layout {
    int a, b, c;
    int height, steps;
} layout;

INLINE layout layout_of(const cw_inst *inst, int height)
{
    int c_count = inst->form.fourth_type == CW_F16 ? height : 2 * height;
    int a = inst->result_count, steps = (inst->source_count - c_count) / (height + 1);
    return (layout){a, a + height * steps, a + (height + 1) * steps, height, steps};
}

INLINE void read_accumulator(float tile[TILE], const cw_inst *inst, const cw_banks *banks,
                             int first, int index)
{
    if (inst->form.fourth_type == CW_F16) {
        widen_f16(tile, WORDS(first + index));
        return;
    }
    const uint32_t *even = WORDS(first + 2 * index), *odd = WORDS(first + 2 * index + 1);
    FOR_LANES (lane) {
        tile[2 * lane] = f32_of(even[lane]);
        tile[2 * lane + 1] = f32_of(odd[lane]);
    }
}

INLINE void write_accumulator(const float tile[TILE], const cw_inst *inst, const cw_banks *banks,
                              int index, uint32_t mask)
{
    uint32_t even[CW_LANES], odd[CW_LANES];
    if (inst->form.type == CW_F16) {
        narrow_f16(even, tile);
        WRITE(index, even, mask);
        return;
    }
    FOR_LANES (lane) {
        even[lane] = f32_canonical(tile[2 * lane]);
        odd[lane] = f32_canonical(tile[2 * lane + 1]);
    }
    WRITE(2 * index, even, mask);
    WRITE(2 * index + 1, odd, mask);
}

// Returns the tile's length along k.
INLINE int read_factor(float tile[TILE], const uint32_t *words, cw_type type)
{
    if (type != CW_TF32) {
        widen_halves(tile, words, type);
        return COLUMNS;
    }
    memset(tile, 0, TILE * sizeof *tile);
    FOR_LANES (lane)
        tile[lane / 4 * COLUMNS + lane % 4] = f32_of(words[lane] & 0xffffe000);
    return COLUMNS / 2;
}

#ifdef CW_OPS_AVX2
INLINE void transpose(float to[TILE], const float from[TILE])
{
    for (int k = 0; k < COLUMNS; k += 4) {
        __m256 rows[4]; // four columns of row i, and of row i + 4
        for (int i = 0; i < 4; i++)
            rows[i] = _mm256_loadu2_m128(from + (i + 4) * COLUMNS + k, from + i * COLUMNS + k);
        __m256 low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
        __m256 low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
        __m256 high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
        __m256 high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
        _mm256_storeu_ps(to + k * COLUMNS, _mm256_shuffle_ps(low01, low23, 0x44));
        _mm256_storeu_ps(to + (k + 1) * COLUMNS, _mm256_shuffle_ps(low01, low23, 0xee));
        _mm256_storeu_ps(to + (k + 2) * COLUMNS, _mm256_shuffle_ps(high01, high23, 0x44));
        _mm256_storeu_ps(to + (k + 3) * COLUMNS, _mm256_shuffle_ps(high01, high23, 0xee));
    }
}

// Inlined, it has its 64 addresses hoisted out of the caller's loop and onto the stack.
static __attribute__((noinline)) void accumulate(float sums[TILE], const float a[TILE],
                                                 const float b[TILE], int depth)
{
    __m256 rows[ROWS];
    for (int row = 0; row < ROWS; row++)
        rows[row] = _mm256_loadu_ps(sums + row * COLUMNS);
    for (int k = 0; k < depth; k++)
        for (int row = 0; row < ROWS; row++)
            rows[row] = _mm256_fmadd_ps(_mm256_broadcast_ss(a + row * COLUMNS + k),
                                        _mm256_loadu_ps(b + k * COLUMNS), rows[row]);
    for (int row = 0; row < ROWS; row++)
        _mm256_storeu_ps(sums + row * COLUMNS, rows[row]);
}
#else
INLINE void transpose(float to[TILE], const float from[TILE])
{
    for (int i = 0; i < TILE; i++)
        to[i] = from[i % COLUMNS * COLUMNS + i / COLUMNS];
}

INLINE void accumulate(float sums[TILE], const float a[TILE], const float b[TILE], int depth)
{
    for (int i = 0; i < TILE; i++)
        for (int k = 0; k < depth; k++)
            sums[i] = fmaf(a[i / COLUMNS * COLUMNS + k], b[k * COLUMNS + i % COLUMNS], sums[i]);
}
#endif

HANDLER(mma_float)
{
    const layout at = layout_of(inst, 2);
    const cw_type type = inst->form.source_type;
    _Alignas(32) float sums[2][TILE], a[TILE], b[TILE], b_transposed[TILE];
    for (int i = 0; i < at.height; i++)
        read_accumulator(sums[i], inst, banks, at.c, i);
    for (int step = 0; step < at.steps; step++) {
        int depth = read_factor(b_transposed, WORDS(at.b + step), type);
        transpose(b, b_transposed);
        for (int i = 0; i < at.height; i++) {
            read_factor(a, WORDS(at.a + step * at.height + i), type);
            accumulate(sums[i], a, b, depth);
        }
    }
    for (int i = 0; i < at.height; i++)
        write_accumulator(sums[i], inst, banks, i, mask);
}

// Two of the four bytes of each lane, from bit `shift` up.
INLINE void read_bytes(float tile[TILE], const uint32_t *words, int shift, cw_type type)
{
    const int32_t sign = type == CW_S8 ? 0x80 : 0;
    FOR_LANES (lane)
        for (int i = 0; i < 2; i++)
            tile[2 * lane + i] =
                (float)(((int32_t)(words[lane] >> (shift + 8 * i) & 0xff) ^ sign) - sign);
}

// The sums stay below 2^24, so floats hold them exactly and the order of k does not matter.
INLINE void accumulate_bytes(float sums[TILE], const cw_form *form, const uint32_t *a_words,
                             const uint32_t *b_words)
{
    for (int shift = 0; shift < 32; shift += 16) {
        _Alignas(32) float a[TILE], b[TILE], b_transposed[TILE];
        read_bytes(a, a_words, shift, form->source_type);
        read_bytes(b_transposed, b_words, shift, form->third_type);
        transpose(b, b_transposed);
        accumulate(sums, a, b, COLUMNS);
    }
}

HANDLER(mma_integer)
{
    const layout at = layout_of(inst, IN_MODE(M8N8K16) ? 1 : 2);
    uint32_t results[4][CW_LANES];
    for (int i = 0; i < at.height; i++) {
        _Alignas(32) float sums[TILE] = {0};
        for (int step = 0; step < at.steps; step++)
            accumulate_bytes(sums, &inst->form, WORDS(at.a + step * at.height + i),
                             WORDS(at.b + step));
        for (int odd = 0; odd < 2; odd++)
            FOR_LANES (lane) {
                int64_t total = (int64_t)(int32_t)WORDS(at.c + 2 * i + odd)[lane] +
                                (int32_t)sums[2 * lane + odd];
                results[2 * i + odd][lane] =
                    (uint32_t)(HAS(SATFINITE) ? clamp(total, INT32_MIN, INT32_MAX) : total);
            }
    }
    for (int i = 0; i < 2 * at.height; i++)
        WRITE(i, results[i], mask);
}

HANDLER(mma_f64)
{
    const layout at = layout_of(inst, 1);
    const uint64_t *a = DOUBLE_WORDS(at.a), *b = DOUBLE_WORDS(at.b);
    uint64_t results[2][CW_LANES];
    for (int odd = 0; odd < 2; odd++)
        FOR_LANES (lane) {
            int row = lane / 4, column = lane % 4 * 2 + odd;
            double sum = f64_of(DOUBLE_WORDS(at.c + odd)[lane]);
            for (int k = 0; k < 4; k++)
                sum = fma(f64_of(a[4 * row + k]), f64_of(b[4 * column + k]), sum);
            results[odd][lane] = isnan(sum) ? F64_NAN : f64_bits(sum);
        }
    for (int odd = 0; odd < 2; odd++)
        WRITE(odd, results[odd], mask);
}

const cw_handler_row FAMILY(mma)[] = {
    ROW(MMA, T_F16 | T_F32, mma_float, .flags = F_MMA),
    ROW(MMA, T_S32, mma_integer, .flags = F_MMA | F_SATFINITE),
    ROW(MMA, T_F64, mma_f64, .flags = F_MMA),
    {0},
};
