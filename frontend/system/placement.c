#include "frontend/system/placement.h"

#include "bridge/keys.h"
#include "frontend/base/programs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY_NAME "run"

bool cw_system_is_spread(const cw_system *system)
{
    for (size_t i = 0; i < system->count; i++)
        if (system->components[i].host.count)
            return true;
    return false;
}

static bool add(cw_word_list *to, const char *word, cw_error *error)
{
    return cw_word_list_add(to, cw_span_of(word), error);
}

// They lie in the working directory, since that is what the machines share.
bool cw_system_make_keys(cw_system *system, cw_error *error)
{
    if (system->key.count)
        return true;
    char name[] = ".cowarp-keys-XXXXXX";
    if (!mkdtemp(name) || !realpath(name, system->key_folder))
        return cw_fail(error, "cannot make a folder for keys here: %s", strerror(errno));
    return add(&system->key, cw_path_in(system->key_folder, KEY_NAME ".key").text, error) &&
           add(&system->public_key, cw_path_in(system->key_folder, KEY_NAME ".pub").text, error) &&
           cw_key_pair_write(cw_path_in(system->key_folder, KEY_NAME).text, error);
}

void cw_system_remove_keys(const cw_system *system)
{
    if (!system->key_folder[0])
        return;
    (void)unlink(cw_path_in(system->key_folder, KEY_NAME ".key").text);
    (void)unlink(cw_path_in(system->key_folder, KEY_NAME ".pub").text);
    (void)rmdir(system->key_folder);
}

// Whether it is a client at some endpoint that cowarp has picked, or at one that it has not.
static bool connects(const cw_system *system, const cw_component *user, bool picked)
{
    for (const cw_component *one = system->components; one < system->components + system->count;
         one++)
        if (one != user && one->picked == picked && cw_component_names_endpoint(user, one))
            return true;
    return false;
}

static bool is_cowarp(const cw_component *one)
{
    return strcmp(one->command.at[0], "cowarp") == 0 && one->command.count > 1;
}

static bool give_keys(cw_system *system, cw_component *one, cw_error *error)
{
    const bool is_client = connects(system, one, true);
    if (!is_cowarp(one) || !(is_client || one->picked))
        return true;
    if (is_client && connects(system, one, false))
        return cw_fail(error,
                       "[%s] uses both endpoints that cowarp picks, which have keys, and one that "
                       "it does not; give that one an address in place of its endpoint",
                       one->name);
    if (!cw_system_make_keys(system, error))
        return false;
    const char *public_key = system->public_key.at[0];
    cw_word_list words = {0};
    bool added =
        add(&words, one->command.at[0], error) && add(&words, one->command.at[1], error) &&
        add(&words, "--key", error) && add(&words, system->key.at[0], error) &&
        (!one->picked || (add(&words, "--allow", error) && add(&words, public_key, error))) &&
        (!is_client || (add(&words, "--server-key", error) && add(&words, public_key, error)));
    for (size_t i = 2; added && i < one->command.count; i++)
        added = add(&words, one->command.at[i], error);
    cw_word_list_destroy(&one->command);
    one->command = words;
    return added;
}

// ssh hands its words to a shell and srun does not, so the command goes on standard input. That
// closes when the launcher ends, however it does, and the script then stops the command's group.
static void write_script(const cw_component *one, const char *here, FILE *to)
{
    (void)fputs("{ cd", to);
    cw_shell_put_word(to,
                      one->directory.count ? cw_path_in(here, one->directory.at[0]).text : here);
    (void)fputs(" || exit 125\nexec 3<&0\nsetsid env --default-signal=INT,QUIT", to);
    for (size_t i = 0; i < one->environment.count; i++)
        cw_shell_put_word(to, one->environment.at[i]);
    (void)fputs(" sh -c 'exec \"$@\"' sh", to); // env would take a path with "=" for a variable
    for (size_t i = 0; i < one->command.count; i++)
        cw_shell_put_word(to, !i && is_cowarp(one) ? cw_own_path().text : one->command.at[i]);
    (void)fputs(" </dev/null 3<&- &\ncommand=$!\n"
                "stop() {\n"
                "    kill -s TERM -- -$command || return\n"
                "    for _ in $(seq 50); do kill -s 0 -- -$command || return; sleep 0.1; done\n"
                "    kill -s KILL -- -$command\n"
                "} 2>/dev/null\n"
                "{ read -r _ <&3; stop; } >/dev/null 2>&1 &\nwatcher=$!\n"
                "wait $command; status=$?\nkill $watcher 2>/dev/null\nstop\nexit $status; }\n",
                to);
}

static bool prepare_launch(const cw_system *system, cw_component *one, cw_error *error)
{
    char here[PATH_MAX];
    size_t bytes;
    FILE *script = getcwd(here, sizeof here) ? open_memstream(&one->script, &bytes) : NULL;
    if (script)
        write_script(one, here, script);
    if (!script || fclose(script) != 0)
        return cw_fail(error, "cannot prepare [%s]: %s", one->name, strerror(errno));
    bool added = system->launcher.count || add(&one->launch, "ssh", error);
    for (size_t i = 0; added && i < system->launcher.count; i++)
        added = add(&one->launch, system->launcher.at[i], error);
    // The short form of a Slurm step on one named node.
    if (system->launcher.count == 1 && strcmp(system->launcher.at[0], "srun") == 0)
        added = added && add(&one->launch, "--overlap", error) &&
                add(&one->launch, "--nodes=1", error) && add(&one->launch, "--ntasks=1", error) &&
                add(&one->launch, "--nodelist", error);
    return added && add(&one->launch, one->host.at[0], error) && add(&one->launch, "sh", error);
}

bool cw_system_place(cw_system *system, cw_error *error)
{
    for (cw_component *one = system->components; one < system->components + system->count; one++)
        if (!give_keys(system, one, error) ||
            (one->host.count && !prepare_launch(system, one, error)))
            return false;
    return true;
}
