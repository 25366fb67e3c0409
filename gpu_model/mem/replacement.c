#include "gpu_model/mem/replacement.h"

#define ROW(id, name, definition, meaning) [CW_REPLACE_##id] = (definition),

cw_replacement *const cw_replacements[] = {CW_REPLACEMENTS(ROW)};
