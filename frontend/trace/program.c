#include "frontend/trace/program.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { VOLTA = 70, MOST_CODE_BYTES = 256 << 20 };

static cw_origin origin_of(const cw_kernel *kernel, uint32_t index)
{
    const char *operands = (const char *)kernel->insts[index].operands;
    const trace_inst *inst = (const void *)(operands - offsetof(trace_inst, decoded.operands));
    return (cw_origin){.place.line = (uint32_t)inst->pc,
                       .text = inst->text.start,
                       .text_bytes = inst->text.length};
}

bool cw_trace_program_init(trace_program *program, cw_kernel *kernel, uint64_t binary_version)
{
    *program = (trace_program){.kernel = kernel, .inst_bytes = binary_version < VOLTA ? 8 : 16};
    if (!cw_region_reserve(&program->insts, CW_TRACE_MOST_INSTS * sizeof(cw_inst)))
        return false;
    kernel->insts = (const cw_inst *)program->insts.base;
    kernel->origin_of = origin_of;
    kernel->register_ids = TRACE_REGISTER_IDS;
    return true;
}

void cw_trace_program_release(trace_program *program)
{
    tdestroy(program->tree, free);
    cw_region_release(&program->insts);
}

static int compare_insts(const void *left, const void *right)
{
    const trace_inst *a = left, *b = right;
    if (a->pc != b->pc)
        return a->pc < b->pc ? -1 : 1;
    if (a->text.length != b->text.length)
        return a->text.length < b->text.length ? -1 : 1;
    return memcmp(a->text.start, b->text.start, a->text.length);
}

static bool check_new(const trace_program *program, const trace_statement *statement, uint64_t pc,
                      cw_error *error)
{
    if (program->kernel->inst_count == CW_TRACE_MOST_INSTS)
        return cw_fail(error, "the kernel has more than %d different instructions",
                       CW_TRACE_MOST_INSTS);
    if (pc >= MOST_CODE_BYTES)
        return cw_fail(error, "the PC is past %d MiB", MOST_CODE_BYTES >> 20);
    const trace_role role = statement->opcode->role;
    return statement->width || role < TRACE_LOAD || role >= TRACE_BULK_LOAD ||
           cw_fail(error, "%.*s has a width of 0, and so no addresses",
                   CW_SPAN_ARGS(statement->mnemonic));
}

static trace_inst *add(trace_program *program, const trace_inst *key,
                       const trace_statement *statement, cw_error *error)
{
    if (!check_new(program, statement, key->pc, error))
        return NULL;
    trace_inst *made = malloc(sizeof *made + key->text.length);
    if (made)
        *made = (trace_inst){
            .pc = key->pc,
            .text = {memcpy(made + 1, key->text.start, key->text.length), key->text.length},
            .index = program->kernel->inst_count,
            .has_addresses = statement->width != 0};
    if (!made || !tsearch(made, &program->tree, compare_insts)) {
        free(made);
        cw_fail(error, "out of memory");
        return NULL;
    }
    cw_trace_decode(statement, &made->decoded);
    cw_inst *inst = (cw_inst *)program->insts.base + program->kernel->inst_count++;
    *inst = made->decoded.inst;
    inst->operands = made->decoded.operands;
    inst->line = (uint32_t)(key->pc / program->inst_bytes);
    return made;
}

static bool starts_line(const trace_inst *inst, uint64_t pc, const trace_cursor *line)
{
    return inst && inst->pc == pc && (size_t)(line->end - line->at) >= inst->text.length &&
           memcmp(line->at, inst->text.start, inst->text.length) == 0 &&
           trace_is_blank(line->at[inst->text.length]);
}

trace_inst *cw_trace_program_find(trace_program *program, trace_inst *previous, uint64_t pc,
                                  trace_cursor *line, cw_error *error)
{
    trace_inst **expected = previous ? &previous->successor : &program->first;
    (void)trace_at_end(line);
    if (starts_line(*expected, pc, line)) {
        line->at += (*expected)->text.length;
        return *expected;
    }
    trace_inst key;
    key.pc = pc;
    key.text.start = line->at;
    trace_statement statement;
    if (!cw_trace_statement_read(line, &statement, error))
        return NULL;
    key.text.length = (size_t)(line->at - key.text.start);
    trace_inst **found = tfind(&key, &program->tree, compare_insts);
    *expected = found ? *found : add(program, &key, &statement, error);
    return *expected;
}
