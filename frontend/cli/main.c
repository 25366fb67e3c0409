// The cowarp program: chooses the command, and turns a refusal into a message and exit status.
#include "frontend/base/say.h"
#include "frontend/cli/arguments.h"
#include "frontend/cli/commands.h"
#include "frontend/cli/config.h"
#include "frontend/cli/report.h"
#include "frontend/cli/sweep.h"
#include "frontend/cli/tools.h"
#include "frontend/config/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    cw_command_bit bit;
    const char *name, *usage, *summary;
} command;

static const command commands[] = {
    {CW_FOR_RUN, "run", "[OPTIONS] -- PROGRAM [ARGS]", "Run a CUDA program on the simulated GPU."},
    {CW_FOR_TRACE, "trace", "[OPTIONS] KERNELSLIST",
     "Run a program's SASS traces, as Accel-Sim's tracer wrote them."},
    {CW_FOR_SERVE, "serve", "[OPTIONS] --listen ENDPOINT",
     "Simulate the GPU alone, for a host that connects to it."},
    {CW_FOR_DRAM, "dram", "[OPTIONS] --listen ENDPOINT",
     "Simulate the built-in DRAM alone, for a GPU that connects to it."},
    {CW_FOR_SYSTEM, "system", "FILE [NAME=VALUE]... [-- PROGRAM [ARGS]]",
     "Start, watch and stop the components that an INI file describes."},
    {CW_FOR_SWEEP, "sweep", "--vary KEY=A,B,C --out DIR [OPTIONS] -- PROGRAM [ARGS]",
     "Run every combination of some values, and collect the results in a table."},
    {CW_FOR_REPORT, "report", "STATS... [OPTIONS]",
     "Make an HTML page of a run, of what changed between runs, or of a sweep's folder."},
    {CW_FOR_PROBE, "probe", "ENDPOINT [OPTIONS]",
     "Measure a memory peer, and check that it keeps the protocol."},
    {CW_FOR_REPLAY, "replay", "FILE [OPTIONS]",
     "Print or export a recording, or play one side of it against a live peer."},
    {CW_FOR_KEYGEN, "keygen", "[NAME]",
     "Write NAME.key and NAME.pub (default cowarp), for links between machines."},
    {CW_FOR_CONFIG, "config", "ACTION [NAME|FILE]... [OPTIONS]",
     "List, show and check configurations."},
};

static int refuse(const cw_error *error)
{
    cw_say("%s", error->text);
    return CW_EXIT_FAILURE;
}

static int finish_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    cw_error error;
    cw_fail(&error, "cannot write to standard output: %s", strerror(errno));
    return refuse(&error);
}

static int finish_with(int status)
{
    return status ? status : finish_output();
}

static int print_version(void)
{
    puts("cowarp " CW_VERSION);
    return finish_output();
}

static int print_overview(void)
{
    puts("usage: cowarp COMMAND [OPTIONS]\n\nA cycle-level GPU simulator.\n\nCommands:");
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++)
        printf("  %-7s %s\n", commands[i].name, commands[i].summary);
    puts("\nExample:\n"
         "  nvcc -arch=sm_75 -cudart shared saxpy.cu -o saxpy\n"
         "  cowarp run --stats saxpy.json -- ./saxpy\n\n"
         "'cowarp COMMAND --help' lists a command's options; 'cowarp --version' prints the "
         "version.");
    printf("A failure of cowarp's own exits with status %d.\n", CW_EXIT_FAILURE);
    return finish_output();
}

static int print_help(const command *about)
{
    printf("usage: cowarp %s %s\n\n%s\n", about->name, about->usage, about->summary);
    if (about->bit == CW_FOR_CONFIG) {
        puts("\nActions:");
        cw_config_print_actions(stdout);
    }
    puts("\nOptions:");
    cw_options_print_help(about->bit, stdout);
    return finish_output();
}

static const command *find_command(const char *word, cw_error *error)
{
    const char *names[CW_COUNT_OF(commands) + 2] = {"--help", "--version"};
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i].name) == 0)
            return &commands[i];
        names[i + 2] = commands[i].name;
    }
    const char *nearest = names[0];
    for (size_t i = 1; i < CW_COUNT_OF(names); i++)
        if (cw_edit_distance(cw_span_of(word), names[i]) <
            cw_edit_distance(cw_span_of(word), nearest))
            nearest = names[i];
    if (word[0] == '-' && cw_edit_distance(cw_span_of(word), nearest) > 2)
        cw_fail(error, "'%.100s' must follow a command, as in 'cowarp run %.100s'", word, word);
    else if (strchr(word, '/'))
        cw_fail(error, "'%.100s' is not a command; to run it: cowarp run -- %.100s", word, word);
    else
        cw_fail(error, "unknown %s '%.100s'; the nearest is '%s'",
                word[0] == '-' ? "option" : "command", word, nearest);
    return NULL;
}

static int carry_out(const command *chosen, cw_arguments *arguments)
{
    cw_error error;
    if (arguments->wants_help)
        return print_help(chosen);
    if (arguments->wants_version)
        return print_version();

    switch (chosen->bit) {
    case CW_FOR_RUN:
        if (arguments->operands[0])
            return cw_command_run(&arguments->options, arguments->operands);
        cw_fail(&error, "the program is missing: cowarp run %s", chosen->usage);
        return refuse(&error);
    case CW_FOR_TRACE: return cw_command_trace(&arguments->options);
    case CW_FOR_SERVE: return cw_command_serve(&arguments->options);
    case CW_FOR_DRAM: return cw_command_dram(&arguments->options);
    case CW_FOR_SYSTEM: return cw_command_system(arguments);
    case CW_FOR_SWEEP: return cw_command_sweep(arguments);
    case CW_FOR_REPORT:
        return cw_command_report(arguments, &error) ? finish_output() : refuse(&error);
    case CW_FOR_PROBE: return finish_with(cw_command_probe(arguments));
    case CW_FOR_REPLAY: return finish_with(cw_command_replay(arguments));
    case CW_FOR_KEYGEN: return cw_command_keygen(arguments);
    default: return cw_command_config(arguments, &error) ? finish_output() : refuse(&error);
    }
}

static int execute(const command *chosen, int argc, char **argv)
{
    cw_error error;
    cw_arguments arguments;
    const int status = cw_arguments_parse(chosen->bit, argc, argv, &arguments, &error)
                           ? carry_out(chosen, &arguments)
                           : refuse(&error);
    free(arguments.given.in_order);
    return status;
}

// A closed standard stream would lend its number to the next file opened, here or in the program,
// and that file would receive the output. Opened the wrong way round, it still fails as if closed.
static void reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    cw_error error;
    if (argc < 2) {
        cw_fail(&error, "the command is missing; 'cowarp --help' lists them");
        return refuse(&error);
    }
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    bool wants_help =
        !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (wants_help && argc == 2)
        return print_overview();

    const command *chosen = find_command(argv[wants_help ? 2 : 1], &error);
    if (!chosen)
        return refuse(&error);
    return wants_help ? print_help(chosen) : execute(chosen, argc - 1, argv + 1);
}
