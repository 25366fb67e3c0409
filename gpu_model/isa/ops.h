// The register-to-register operations.
#ifndef CW_OPS_H
#define CW_OPS_H

typedef enum cw_op { CW_OP_MOV, CW_OP_ADD, CW_OP_SUB, CW_OP_MUL, CW_OP_MAD, CW_OP_FMA } cw_op;

#endif
