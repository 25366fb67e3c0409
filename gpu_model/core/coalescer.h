// Splits a warp's global and local accesses into pieces, one for each line that it touches.
#ifndef CW_COALESCER_H
#define CW_COALESCER_H

#include "gpu_model/exec/access.h"

typedef struct cw_piece {
    cw_quad sector_lanes; // those of `lanes` in each sector
    uint32_t line;
    uint32_t lanes;
    uint32_t set; // in L1, for the caller to fill in
    uint8_t sectors;
    bool local;
    bool with_next; // L1 takes it in the same cycle as the piece after it
} cw_piece;

// How far an access has been split.
typedef struct cw_coalescer {
    uint32_t global_left;
    uint32_t local_left, local_word; // which of its words the local lanes have reached
    uint32_t local_line, word_lines;
    cw_quad sector_lanes;
} cw_coalescer;

// Local memory is interleaved: line `local_line` + n `word_lines` holds word n of each lane.
void cw_coalescer_start(cw_coalescer *coalescer, const cw_access *access, uint32_t local_line,
                        uint32_t word_lines);

// Returns false when there are no more.
bool cw_coalescer_next(cw_coalescer *coalescer, const cw_access *access, cw_piece *piece);

// Lets up to `most` consecutive pieces of global memory share a cycle, as long as no two of them
// need one of L1's four-byte banks.
void cw_coalescer_group(const cw_access *access, cw_piece *pieces, size_t count, uint64_t most);

#endif
