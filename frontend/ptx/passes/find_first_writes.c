// Marks the guarded instructions whose results have never been written before. There is no old
// value for a false guard to keep, so those registers need not be live from the kernel's start.
#include "frontend/ptx/passes/passes.h"

void cw_pass_find_first_writes(ir_kernel *kernel)
{
    bool *written = PTX_NEW(kernel->scratch, bool, kernel->registers.count);
    uint32_t loops_end = 0; // the first block that no backward branch so far spans
    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_BLOCK (before, block->predecessors)
            loops_end = cw_max(loops_end, before->index + 1);
        IR_EACH_INST (inst, block) {
            inst->writes_first = block->index >= loops_end;
            IR_EACH_RESULT (value, inst) {
                inst->writes_first &= !written[value->bits];
                written[value->bits] = true;
            }
        }
    }
}
