// Lists kernels as the timing model sees them, for compare.py.
//
//     list_kernel CONFIG[,KEY=VALUE...] FILE.ptx [--text] KERNEL...
//
// A kernel is a line "NAME REGISTERS", and then a line for each instruction: its issue slots, its
// kind of access, and the registers that it writes and reads. --text prints the passes' own
// listing.
#include "frontend/config/config_file.h"
#include "frontend/ptx/ptx.h"
#include "gpu_model/core/steps.h"

#include <stdlib.h>
#include <string.h>

static const char *access_of(const cw_inst *inst)
{
    if (!cw_is_access(inst))
        return "none";
    const cw_space space = inst->memory.space;
    if (space == CW_SPACE_CONST || space == CW_SPACE_PARAM)
        return "none";
    return inst->kind == CW_INST_LOAD && space != CW_SPACE_SHARED ? "load" : "other";
}

static void print_registers(const cw_operand *operands, unsigned count)
{
    printf(";");
    for (unsigned i = 0; i < count; i++)
        if (operands[i].bank == CW_BANK_REGISTERS)
            printf(" %u", operands[i].id);
}

static bool print_steps(const cw_config *config, cw_module *module, const char *name,
                        cw_error *error)
{
    const cw_kernel *kernel;
    if (cw_ptx_compiler.lower(module, name, false, &kernel, error) != CW_OK)
        return false;
    cw_step *steps = cw_steps_decode(config, kernel);
    if (!steps)
        return cw_fail(error, "out of memory");
    printf("%s %u\n", name, (unsigned)kernel->facts.registers);
    for (uint32_t i = 0; i < kernel->inst_count; i++) {
        const cw_inst *inst = &kernel->insts[i];
        printf("%u;%s", steps[i].slots, access_of(inst));
        print_registers(inst->operands, inst->result_count);
        print_registers(inst->operands + inst->result_count, inst->source_count);
        printf("\n");
    }
    free(steps);
    return true;
}

static bool print_text(cw_module *module, const char *name, cw_error *error)
{
    char *text = cw_ptx_listing(module, name, NULL, error);
    if (!text)
        return false;
    printf("%s\n%s", name, text);
    free(text);
    return true;
}

static bool list(const cw_config *config, const char *path, char **names, cw_error *error)
{
    size_t bytes = 0;
    char *text = NULL;
    FILE *file = fopen(path, "r");
    const bool read = file && getdelim(&text, &bytes, '\0', file) > 0;
    if (file)
        (void)fclose(file);
    cw_module *module = read ? cw_ptx_compiler.load(path, text, strlen(text), error) : NULL;
    free(text);
    if (!module)
        return read ? false : cw_fail(error, "%s cannot be read", path);
    module->machine = (cw_machine_code)config->sm_machine_code;
    const bool as_text = strcmp(*names, "--text") == 0;
    bool done = true;
    for (names += as_text; done && *names; names++)
        done = as_text ? print_text(module, *names, error)
                       : print_steps(config, module, *names, error);
    cw_ptx_compiler.unload(module);
    return done;
}

static bool configure(cw_config *config, char *words, cw_error *error)
{
    bool done = cw_config_load(config, CW_BASE_CONFIG, error);
    for (const char *word; done && (word = strsep(&words, ","));)
        done = (strchr(word, '=') ? cw_config_set : cw_config_load)(config, word, error);
    return done;
}

int main(int argc, char **argv)
{
    static cw_config config;
    cw_error error = {"usage: list_kernel CONFIG[,KEY=VALUE...] FILE.ptx [--text] KERNEL..."};
    if (argc > 3 && configure(&config, argv[1], &error) && list(&config, argv[2], argv + 3, &error))
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "%s\n", error.text);
    return EXIT_FAILURE;
}
