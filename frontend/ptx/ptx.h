// The PTX compiler: text in, decoded kernels out.
#ifndef CW_PTX_H
#define CW_PTX_H

#include "gpu_model/isa/module.h"

extern const cw_compiler cw_ptx_compiler;

#endif
