// Checks a kernel and the functions that it calls, and turns them into blocks of instructions.
#ifndef CW_PTX_TRANSLATE_H
#define CW_PTX_TRANSLATE_H

#include "frontend/ptx/ir/ir.h"
#include "frontend/ptx/parse/syntax.h"

// Fills in a kernel whose site and arenas are set, or refuses.
void cw_ptx_translate(const ptx_module *module, const ptx_function *function, ir_kernel *kernel);

#endif
