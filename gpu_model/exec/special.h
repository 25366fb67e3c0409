// The special registers that tell a thread who and where it is.
#ifndef CW_SPECIAL_H
#define CW_SPECIAL_H

#include "gpu_model/exec/warp.h"

void cw_special_read(const cw_warp *warp, const cw_inst *inst, uint32_t lanes);

#endif
