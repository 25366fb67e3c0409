#include "frontend/cli/qemu.h"

#include "frontend/cli/preload.h"
#include "frontend/cuda/run_record.h"
#include "frontend/sim/mailbox.h"
#include "gpu_model/array.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#if defined(__aarch64__)
#define PLATFORM "aarch64"
#else
#define PLATFORM "x86_64"
#endif

#define PADDING "COWARP_PADDING"

enum { STACK_ALIGNMENT = 16, TEXT_UNIT = 1 << 15, TABLE_UNIT = 512 };

static struct {
    char **words;
    size_t count, capacity;
    bool failed;                      // for want of memory
    size_t variables, variable_bytes; // of the guest's environment
} command;

const char *cw_qemu_name(void)
{
    return "qemu-" PLATFORM;
}

bool cw_qemu_check_program(const char *path, const char *sanitizer, cw_error *error)
{
    if (*sanitizer || dlsym(RTLD_DEFAULT, "__asan_init"))
        return cw_fail(error, "qemu-user cannot run AddressSanitizer, with which %s was built",
                       *sanitizer ? path : "cowarp");
    char magic[SELFMAG] = "";
    FILE *file = fopen(path, "re");
    const bool is_elf =
        file && fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
    if (file)
        (void)fclose(file);
    return is_elf || cw_fail(error,
                             "--cpu qemu runs one compiled program, which %s is not; put `cowarp "
                             "run` inside a script, before the program",
                             path);
}

static void add_word(char *word)
{
    if (cw_array_make_room(&command.words, &command.capacity, command.count, sizeof word))
        command.words[command.count++] = word;
    else
        command.failed = true;
}

// Returns the length of the value.
__attribute__((format(printf, 2, 3))) static size_t add_option(char *name, const char *format, ...)
{
    char *value = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    command.failed |= length < 0;
    add_word(name);
    add_word(value);
    return length < 0 ? 0 : (size_t)length;
}

static void count_variable(size_t length)
{
    command.variables++;
    command.variable_bytes += length + 1;
}

// QEMU itself must not load the CUDA libraries.
static bool move_to_guest(const char *name, cw_error *error)
{
    const char *value = getenv(name);
    if (!value)
        return true;
    if (strchr(value, ','))
        return cw_fail(error, "QEMU cannot pass on %s, since it has a comma: %s", name, value);
    count_variable(add_option("-E", "%s=%s", name, value));
    unsetenv(name);
    return true;
}

static bool sets(const char *variable, const char *name)
{
    return strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
}

static size_t round_up(size_t value, size_t unit)
{
    return cw_divide_up(value, unit) * unit;
}

// From its top, the stack holds a null pointer, the program's path, the environment, the arguments,
// the platform's name and a table of pointers. Unused variables make up for the lengths of all
// these, so that the caches see the same addresses whatever the shell and the folder.
static void pad_stack(const char *path, char **arguments)
{
    for (char **variable = environ; *variable; variable++)
        if (!sets(*variable, CW_RUN_VARIABLE))
            count_variable(strlen(*variable));
    size_t argument_bytes = round_up(sizeof PLATFORM, sizeof(char *));
    for (char **argument = arguments; *argument; argument++)
        argument_bytes += strlen(*argument) + 1;
    const size_t words = round_up(argument_bytes, STACK_ALIGNMENT) / sizeof(char *);
    for (size_t i = 0; (command.variables + 1 + words) % TABLE_UNIT; i++)
        count_variable(add_option("-E", PADDING "_%zu=", i));
    const size_t bytes =
        sizeof(char *) + strlen(path) + 1 + command.variable_bytes + sizeof PADDING "=";
    add_option("-E", PADDING "=%*s", (int)(round_up(bytes, TEXT_UNIT) - bytes), "");
}

char **cw_qemu_command(const char *path, char **arguments, cw_error *error)
{
    char plugin[PATH_MAX];
    if (!cw_find_library("libcowarp-qemu.so", plugin, error))
        return NULL;
    add_word((char *)cw_qemu_name());
    add_option("-plugin", "file=%s", plugin);
    add_option("-cpu", "max");
    add_option("-seed", "1");
    add_option("-0", "%s", arguments[0]);
    add_option("-U", CW_RUN_VARIABLE);
    unsetenv(CW_DOORBELL_VARIABLE);
    count_variable(add_option("-E", CW_DOORBELL_VARIABLE "=/dev/null"));
    if (!move_to_guest("LD_PRELOAD", error) || !move_to_guest("LD_LIBRARY_PATH", error))
        return NULL;
    pad_stack(path, arguments);
    add_option("--", "%s", path);
    for (char **argument = arguments + 1; *argument; argument++)
        add_word(*argument);
    add_word(NULL);
    if (command.failed)
        cw_fail(error, "out of memory");
    return command.failed ? NULL : command.words;
}
