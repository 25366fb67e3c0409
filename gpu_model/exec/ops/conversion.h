// The meaning of every cvt, a value at a time.
#ifndef CW_CONVERSION_H
#define CW_CONVERSION_H

#include "gpu_model/isa/form.h"

// `source` is extended to 64 bits by its type's signedness, and so is the result. For a form that
// packs two results, this gives one of them.
uint64_t cw_convert(const cw_form *form, uint64_t source);

#endif
