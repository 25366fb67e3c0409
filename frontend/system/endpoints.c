// The endpoints that `cowarp system` picks.
#include "frontend/system/placement.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/un.h>
#include <unistd.h>

#define FOLDER_NAME "/cowarp-XXXXXX"
#define SOCKET_SUFFIX ".ipc"

// The port stays bound, so that nobody else is handed it. This socket never listens, so ZeroMQ,
// which also sets SO_REUSEADDR, can still take it.
static bool pick_port(cw_component *listener, char endpoint[PATH_MAX], cw_error *error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), yes = 1;
    listener->port_holder = holder < 0 ? 0 : holder;
    if (holder < 0 || setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(holder, (struct sockaddr *)&address, size) != 0 ||
        getsockname(holder, (struct sockaddr *)&address, &size) != 0)
        return cw_fail(error, "cannot pick a port: %s", strerror(errno));
    (void)snprintf(endpoint, PATH_MAX, "tcp://127.0.0.1:%u", ntohs(address.sin_port));
    return true;
}

// ZeroMQ listens at numbers only. No port can be held on another machine, so it is a random one
// below those that Linux hands out.
static bool pick_far_port(const cw_component *listener, char endpoint[PATH_MAX], cw_error *error)
{
    enum { FIRST_PORT = 10000, PORTS = 22768 };
    char own_name[HOST_NAME_MAX + 1] = "";
    (void)gethostname(own_name, sizeof own_name - 1);
    const char *host = listener->host.count ? listener->host.at[0] : own_name;
    const char *user_end = strrchr(host, '@');
    const char *name = listener->address.count ? listener->address.at[0]
                       : user_end              ? user_end + 1
                                               : host;
    struct addrinfo *found;
    const int failure = getaddrinfo(name, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
    if (failure)
        return cw_fail(error, "cannot find %s: %s; give [%s] an address", name,
                       gai_strerror(failure), listener->name);
    uint32_t chance = 0;
    (void)!getrandom(&chance, sizeof chance, 0);
    (void)snprintf(endpoint, PATH_MAX, "tcp://%s:%u",
                   inet_ntoa(((struct sockaddr_in *)found->ai_addr)->sin_addr),
                   FIRST_PORT + chance % PORTS);
    freeaddrinfo(found);
    // Debian gives a machine's own name such an address.
    return listener->address.count || !strstr(endpoint, "//127.") || !strcmp(name, "localhost") ||
           !strncmp(name, "127.", strlen("127.")) ||
           cw_fail(error,
                   "%s is a loopback address here, which no other machine reaches; give [%s] an "
                   "address",
                   name, listener->name);
}

static bool make_folder(cw_system *system, cw_error *error)
{
    const size_t room = sizeof((struct sockaddr_un){0}).sun_path - sizeof FOLDER_NAME -
                        CW_LONGEST_SYSTEM_NAME - sizeof SOCKET_SUFFIX;
    const char *base = getenv("TMPDIR");
    if (!base || base[0] != '/' || strlen(base) > room) // a socket's path has to be short
        base = "/tmp";
    (void)snprintf(system->folder, sizeof system->folder, "%s" FOLDER_NAME, base);
    if (mkdtemp(system->folder))
        return true;
    system->folder[0] = '\0';
    return cw_fail(error, "cannot make a folder for sockets in %s: %s", base, strerror(errno));
}

bool cw_system_pick_endpoint(cw_system *system, cw_component *listener, cw_error *error)
{
    if (listener->endpoint.count)
        return true;
    char endpoint[PATH_MAX];
    const bool is_spread = cw_system_is_spread(system);
    if (is_spread          ? !pick_far_port(listener, endpoint, error)
        : system->over_tcp ? !pick_port(listener, endpoint, error)
                           : !system->folder[0] && !make_folder(system, error))
        return false;
    if (!is_spread && !system->over_tcp)
        (void)snprintf(endpoint, sizeof endpoint, "ipc://%.200s/%s" SOCKET_SUFFIX, system->folder,
                       listener->name);
    listener->picked = true;
    return cw_word_list_add(&listener->endpoint, cw_span_of(endpoint), error);
}

void cw_system_release_endpoints(cw_system *system)
{
    for (const cw_component *one = system->components; one < system->components + system->count;
         one++) {
        if (one->port_holder)
            (void)close(one->port_holder);
        else if (one->picked && one->endpoint.count && system->folder[0])
            (void)unlink(one->endpoint.at[0] + strlen("ipc://"));
    }
    if (system->folder[0])
        (void)rmdir(system->folder);
}

static bool mentions(const cw_word_list *words, const char *text)
{
    for (size_t i = 0; i < words->count; i++)
        if (strstr(words->at[i], text))
            return true;
    return false;
}

bool cw_component_names_endpoint(const cw_component *user, const cw_component *listener)
{
    return listener->endpoint.count && (mentions(&user->command, listener->endpoint.at[0]) ||
                                        mentions(&user->environment, listener->endpoint.at[0]));
}
