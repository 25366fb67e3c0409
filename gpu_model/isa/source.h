// Where a line of a module was written. A module is one or more units of text, whose lines are
// numbered straight through.
#ifndef CW_SOURCE_H
#define CW_SOURCE_H

#include "gpu_model/basics.h"

// A module of several units is, for each of them: this byte, its name, a newline and its text.
#define CW_UNIT_MARK '\x1c'

// A unit whose text begins with this and a number is compiled as by ptxas -maxrregcount. It opens a
// comment, so that the text is still PTX, with the same lines.
#define CW_REGISTER_LIMIT_MARK "/* maxrregcount "

typedef struct cw_source_unit {
    const char *name;
    uint32_t lines_before;
} cw_source_unit;

typedef struct cw_sources {
    const cw_source_unit *units; // at least one
    uint32_t unit_count;
} cw_sources;

typedef struct cw_source_line {
    const char *file;
    uint32_t line; // in that file
} cw_source_line;

// What a profile says of an instruction. A place's file is NULL if it is not known.
typedef struct cw_origin {
    cw_source_line place; // in the PTX; a traced one has only its PC, as the line
    const char *text;     // of that line, with no NUL
    size_t text_bytes;
    cw_source_line source, caller; // from .loc: where it came from, and where that was inlined
} cw_origin;

static inline cw_source_line cw_source_locate(cw_sources source, uint32_t line)
{
    const cw_source_unit *unit = &source.units[source.unit_count - 1];
    while (unit > source.units && unit->lines_before >= line)
        unit--;
    return (cw_source_line){unit->name, line - unit->lines_before};
}

#endif
