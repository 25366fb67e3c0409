// A module is parsed when it is loaded. A kernel is translated, passed through the passes and
// emitted when it is first asked for.
#include "frontend/ptx/ptx.h"

#include "frontend/ptx/instructions.h"
#include "frontend/ptx/passes/passes.h"
#include "frontend/ptx/translate/translate.h"

#include <stdlib.h>
#include <string.h>

static const struct pass {
    const char *name;
    void (*run)(ir_kernel *kernel);
    ptx_pass_kind kind;
} passes[] = {
#define X(name, kind) {#name, cw_pass_##name, PTX_##kind},
    PTX_PASSES(X)
#undef X
};

// One call into the compiler, with the memory that lasts no longer.
typedef struct job {
    ptx_module *module;
    ptx_site site;
    ptx_arena arena, scratch;
    const char *text;
    size_t bytes;
    ptx_function *function;
    bool simd;
    const char *last_pass; // NULL to run them all
    char *listing;
} job;

static bool run_job(job *j, void (*work)(void *), cw_error *error)
{
    j->site.error = error;
    j->arena.site = j->scratch.site = j->module->arena.site = &j->site;
    bool done = cw_ptx_attempt(&j->site, work, j);
    cw_ptx_release(&j->arena);
    cw_ptx_release(&j->scratch);
    j->module->arena.site = NULL;
    return done;
}

static void unload(cw_module *head)
{
    if (head)
        cw_ptx_release(&((ptx_module *)head)->arena);
    free(head);
}

static void parse_text(void *argument)
{
    job *j = argument;
    const char *name = j->site.source.units->name;
    j->module->name = cw_ptx_copy(&j->module->arena, name, strlen(name) + 1);
    cw_ptx_parse(j->module, &j->scratch, j->text, j->bytes);
    cw_ptx_size_open_parameters(j->module);
}

static cw_module *load_plain(const char *name, const char *text, size_t bytes, cw_error *error)
{
    ptx_module *module = calloc(1, sizeof *module);
    if (!module) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    module->head.stack_bytes = CW_LEAST_STACK_BYTES;
    const cw_source_unit whole = {.name = name ? name : "module"};
    job j = {.module = module, .site.source = {&whole, 1}, .text = text, .bytes = bytes};
    if (run_job(&j, parse_text, error))
        return &module->head;
    unload(&module->head);
    return NULL;
}

static cw_module *load(const char *name, const char *text, size_t bytes, cw_error *error)
{
    cw_module *head = load_plain(name, text, bytes, error);
    if (head)
        ((ptx_module *)head)->optimises = true;
    return head;
}

// A version that is newer than the table may have operations that it lacks.
static void check_opcodes(void *argument)
{
    job *j = argument;
    const ptx_module *module = j->module;
    for (uint32_t i = 0; module->version <= PTX_NEWEST_VERSION && i < module->first_uses.count;
         i++) {
        const ptx_statement *use = module->first_uses.items[i];
        j->site.line = use->line;
        j->site.opcode = use->name->text;
        if (!cw_ptx_instruction_of(use->name->text))
            cw_ptx_refuse(&j->site, "there is no such operation in PTX");
    }
}

bool cw_ptx_check(const char *name, const char *text, size_t bytes, cw_error *error)
{
    ptx_module *module = (ptx_module *)load_plain(name, text, bytes, error);
    if (!module)
        return false;
    job j = {.module = module, .site.source = ptx_source_of(module)};
    bool sound = run_job(&j, check_opcodes, error);
    unload(&module->head);
    return sound;
}

static void initialise(const cw_module *head, size_t variable, uint8_t *to)
{
    cw_ptx_initialise((const ptx_module *)head, variable, to);
}

static bool choose_kernel(job *j, const char *name, cw_error *error)
{
    const ptx_name *found = cw_ptx_find_name(j->module, name, strlen(name));
    j->function = found ? found->function : NULL;
    j->site.source = ptx_source_of(j->module);
    j->site.kernel = name;
    if (j->function && j->function->is_kernel && j->function->body)
        return true;
    cw_fail(error, "%s: there is no kernel %s", j->module->name, name);
    return false;
}

static void build_kernel(job *j, ir_kernel *kernel)
{
    *kernel = (ir_kernel){.site = &j->site,
                          .arena = &j->arena,
                          .scratch = &j->scratch,
                          .machine = j->module->head.machine};
    const ptx_pass_kind last_kind = !j->module->optimises ? PTX_ALWAYS
                                    : kernel->machine     ? PTX_FOR_A_MACHINE
                                                          : PTX_TO_OPTIMISE;
    cw_ptx_translate(j->module, j->function, kernel);
    const char *latest = "translate";
    for (size_t i = 0; !j->last_pass || strcmp(latest, j->last_pass) != 0; i++) {
        if (i == CW_COUNT_OF(passes) && j->last_pass)
            cw_ptx_refuse(&j->site, "there is no pass %s", j->last_pass);
        if (i == CW_COUNT_OF(passes))
            return;
        if (passes[i].kind <= last_kind)
            passes[i].run(kernel);
        cw_ptx_release(&j->scratch);
        latest = passes[i].name;
    }
}

static void lower_kernel(void *argument)
{
    job *j = argument;
    ir_kernel kernel;
    build_kernel(j, &kernel);
    cw_kernel *lowered = cw_ptx_emit(&kernel, &j->module->arena, j->simd);
    lowered->name = j->function->name->text;
    lowered->source = j->site.source;
    lowered->origin_of = cw_ptx_origin_of;
    lowered->maker = j->module;
    lowered->module_name = cw_source_locate(lowered->source, j->function->line).file;
    lowered->stack_bytes = kernel.stack_pointer.kind == IR_NONE ? 0 : j->module->head.stack_bytes;
    memcpy(lowered->required_block, j->function->required_block, sizeof lowered->required_block);
    j->function->lowered[j->simd] = lowered;
}

static cw_status lower(cw_module *head, const char *kernel_name, bool simd,
                       const cw_kernel **kernel, cw_error *error)
{
    job j = {.module = (ptx_module *)head, .simd = simd};
    if (!choose_kernel(&j, kernel_name, error))
        return CW_NOT_FOUND;
    const cw_kernel *known = j.function->lowered[simd];
    bool is_current = known && (!known->stack_bytes || known->stack_bytes == head->stack_bytes);
    if (!is_current && !run_job(&j, lower_kernel, error))
        return CW_BAD_PTX;
    *kernel = j.function->lowered[simd];
    return CW_OK;
}

static void list_kernel(void *argument)
{
    job *j = argument;
    ir_kernel kernel;
    build_kernel(j, &kernel);
    j->listing = strdup(cw_ir_print(&kernel));
    if (!j->listing)
        cw_ptx_refuse(&j->site, "out of memory");
}

char *cw_ptx_listing(cw_module *module, const char *kernel_name, const char *pass, cw_error *error)
{
    job j = {.module = (ptx_module *)module, .last_pass = pass};
    return choose_kernel(&j, kernel_name, error) && run_job(&j, list_kernel, error) ? j.listing
                                                                                    : NULL;
}

const cw_compiler cw_ptx_compiler = {load, initialise, lower, unload};
const cw_compiler cw_ptx_plain_compiler = {load_plain, initialise, lower, unload};
