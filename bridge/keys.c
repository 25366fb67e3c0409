#include "bridge/keys.h"

#include "bridge/text_file.h"
#include "bridge/zmq_library.h"
#include "gpu_model/array.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define PUBLIC "cowarp-public"
#define SECRET "cowarp-secret"
#define BLANKS " \t\r"

static const char z85_digits[] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

typedef struct key_list {
    cw_curve_key *keys;
    size_t count, capacity;
} key_list;

// No message quotes the line, which may hold a secret.
static bool take_line(char *line, const char *kind, key_list *list, cw_error *error)
{
    char *rest;
    const char *word = strtok_r(line, BLANKS, &rest);
    if (!word || word[0] == '#')
        return true;
    const char *key = strtok_r(NULL, BLANKS, &rest);
    if (strcmp(word, kind) != 0 || !key || strlen(key) != CW_CURVE_KEY_LENGTH ||
        strspn(key, z85_digits) != CW_CURVE_KEY_LENGTH)
        return cw_fail(error,
                       "expected '%s' and a key of %d characters, as in the %s file from "
                       "'cowarp keygen'",
                       kind, CW_CURVE_KEY_LENGTH, strcmp(kind, PUBLIC) == 0 ? ".pub" : ".key");
    if (!cw_array_make_room(&list->keys, &list->capacity, list->count, sizeof *list->keys))
        return cw_fail(error, "out of memory");
    memcpy(list->keys[list->count++].z85, key, CW_CURVE_KEY_LENGTH + 1);
    return true;
}

static bool take_lines(const char *path, char *text, const char *kind, key_list *list,
                       cw_error *error)
{
    for (unsigned number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        // Joining files puts their marks at the start of any line.
        line += cw_after_byte_order_mark(line) - line;
        cw_error cause;
        if (!take_line(line, kind, list, &cause))
            return cw_fail(error, "%s:%u: %s", path, number, cause.text);
    }
    return true;
}

static bool read_keys(const char *path, const char *kind, bool many, key_list *list,
                      cw_error *error)
{
    char *text = cw_text_file_read(path, "key file", error);
    bool taken = text && take_lines(path, text, kind, list, error);
    free(text);
    if (!taken)
        return false;
    if (!list->count)
        return cw_fail(error, "%s holds no key", path);
    return many || list->count == 1 ||
           cw_fail(error, "%s holds %zu keys, where one is expected", path, list->count);
}

bool cw_keyring_load(cw_keyring *ring, const cw_key_files *files, bool listens, cw_error *error)
{
    *ring = (cw_keyring){0};
    const char *peers_path = listens ? files->allow : files->server_key;
    const char *option = listens ? "--allow" : "--server-key";
    if (files->key && !files->allow && !files->server_key)
        return cw_fail(error, "--key needs %s, with the public key of the other end", option);
    if (!peers_path)
        return true;
    if (!files->key)
        return cw_fail(error, "%s needs --key, with the secret key of this end", option);

    key_list own = {0}, peers = {0};
    bool loaded = read_keys(files->key, SECRET, false, &own, error) &&
                  read_keys(peers_path, PUBLIC, listens, &peers, error);
    if (own.keys)
        ring->secret = own.keys[0];
    free(own.keys);
    ring->peers = peers.keys;
    ring->peer_count = peers.count;
    return loaded;
}

void cw_keyring_destroy(cw_keyring *ring)
{
    free(ring->peers);
    *ring = (cw_keyring){0};
}

bool cw_keyring_knows(const cw_keyring *ring, const cw_curve_key *peer)
{
    for (size_t i = 0; i < ring->peer_count; i++)
        if (strcmp(ring->peers[i].z85, peer->z85) == 0)
            return true;
    return false;
}

static bool write_key(const char *path, mode_t mode, const char *kind, const cw_curve_key *key,
                      cw_error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return cw_fail(error, "cannot create %s: %s", path, strerror(errno));
    bool written = dprintf(file, "%s %s\n", kind, key->z85) > 0;
    if (close(file) == 0 && written)
        return true;
    cw_fail(error, "cannot write %s: %s", path, strerror(errno));
    (void)unlink(path);
    return false;
}

bool cw_key_pair_write(const char *name, cw_error *error)
{
    char secret_path[PATH_MAX], public_path[PATH_MAX];
    if (snprintf(secret_path, PATH_MAX, "%s.key", name) >= PATH_MAX ||
        snprintf(public_path, PATH_MAX, "%s.pub", name) >= PATH_MAX)
        return cw_fail(error, "'%.40s...' is too long for a path", name);
    cw_zmq_library zmq;
    cw_curve_key public, secret;
    if (!cw_zmq_load(&zmq, error))
        return false;
    if (zmq.curve_keypair(public.z85, secret.z85) != 0)
        return cw_fail(error, "this ZeroMQ was built without CURVE");
    if (!write_key(secret_path, 0600, SECRET, &secret, error))
        return false;
    if (write_key(public_path, 0644, PUBLIC, &public, error))
        return true;
    (void)unlink(secret_path);
    return false;
}
