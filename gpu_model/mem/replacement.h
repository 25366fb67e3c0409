// A replacement policy gives a line an age each time that it is used; the least in a set makes way.
// Each is a function in a file of its own, with a row in policies.h.
#ifndef CW_REPLACEMENT_H
#define CW_REPLACEMENT_H

#include "gpu_model/policies.h"

#include <stdint.h>

// Returns the line's new age: `age`, or anything from 2 to `clock`, which rises with every use of
// the cache. `*note` is the policy's to keep; it is 0 for a line that has just come in, whose `age`
// means nothing.
typedef uint32_t cw_replacement(uint32_t age, uint32_t clock, uint8_t *note);

#define X(id, name, definition, meaning) cw_replacement definition;
CW_REPLACEMENTS(X)
#undef X

// By CW_REPLACE_ value. Least recently used is NULL: its age is the clock, with no call.
extern cw_replacement *const cw_replacements[];

#endif
