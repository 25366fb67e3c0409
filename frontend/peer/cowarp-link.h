// libcowarp-link: be a peer of cowarp's GPU. The hello, the synchronisation rule, batching and the
// handling of failures are inside. A memory model supplies a few callbacks, and a CPU model can
// share that memory with the GPU.
//
//     cc model.c $(pkg-config --cflags --libs cowarp-link)
//
// Times are picoseconds. A peer belongs to one thread. Its first failure sticks: later calls do
// nothing and return false, so it is enough to look once, at the end.
//
// Later releases add members at the end of these structs, so zero the ones that you fill in.
#ifndef COWARP_LINK_H
#define COWARP_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define CW_PEER_NEVER UINT64_MAX

typedef struct cw_peer cw_peer;

// A peer inside a larger program.

cw_peer *cw_peer_create(void); // NULL if there is no memory
void cw_peer_destroy(cw_peer *peer);

// Sets an option of the link by its name on the command line, without the dashes: "listen",
// "connect-timeout" and so on. `value` is copied, and is NULL for an option that takes none.
bool cw_peer_set(cw_peer *peer, const char *option, const char *value);

// Ends the run with a message that the GPU's user sees too. Returns false.
bool cw_peer_fail(cw_peer *peer, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The first failure, or NULL.
const char *cw_peer_error(const cw_peer *peer);

// Makes the peer say goodbye soon. Safe in a signal handler and from another thread.
void cw_peer_interrupt(cw_peer *peer);

// For a callback that takes long: false once the run has failed, or the GPU is gone.
bool cw_peer_keep_going(cw_peer *peer);

// A peer that is the whole program.

// With no placeholder it is a switch, which sets its value to "on".
typedef struct cw_peer_option {
    const char *name, *placeholder, *help; // "latency", "TIME", "how long an access takes"
    const char **value;                    // holds the default; if that is NULL, it must be given
} cw_peer_option;

// Reads the link's options and `own`, which is NULL or ends with a NULL name. It exits after --help
// or a mistake. From now on SIGINT, SIGTERM and SIGHUP interrupt the peer.
cw_peer *cw_peer_start(int argc, char **argv, const cw_peer_option *own);

// Reads the value of an option, such as "80ns". Returns 0 on failure.
uint64_t cw_peer_parse_time(cw_peer *peer, const char *option, const char *value);

// Prints the failure, if any, destroys the peer and returns the exit status: 0 or 125. After one of
// the signals, the program dies by it.
int cw_peer_finish(cw_peer *peer);

// A memory that works by events.

typedef struct cw_peer_terms {
    uint64_t latency_ps; // of the shortest link, one way; the library adds it, not the model
    uint64_t channels, channel_bytes;
    uint64_t outstanding;   // the most requests that a channel holds at once
    uint64_t first_channel; // the GPU's own number for channel 0, if it has several memories
    uint64_t clients;       // the value of --clients
} cw_peer_terms;

// It stays where it is until it has been completed.
typedef struct cw_peer_request {
    uint64_t time_ps; // when it reaches the memory
    uint64_t address; // within the channel, a multiple of 32
    uint32_t channel;
    uint32_t bytes;  // 32, 64, 96 or 128, within one 128-byte line
    uint32_t origin; // the SM whose access caused it, or UINT32_MAX for a copy
    bool is_write;
    uint32_t client; // whose it is; the address has been moved away from the others'
} cw_peer_request;

// Only `request` is required. The results are repeatable if they do not depend on where the calls
// of `run` end.
typedef struct cw_peer_memory {
    void *state; // passed to each callback

    // A GPU that differs is refused. 0 takes the GPU's figure. With --clients, each has a latency
    // of its own, and `outstanding` is a limit for them all together.
    uint64_t latency_ps, channels, channel_bytes, outstanding;
    // `channels` are all of the GPU's, and the model can be any share of them.
    bool divisible;
    // The model holds a request until its time by itself, so it may get it early, and run less
    // often.
    bool takes_requests_early;

    // Once every client has been accepted.
    void (*begin)(cw_peer *peer, void *state, const cw_peer_terms *terms);
    // Requests come in order of time, client and channel, and the model has been run up to their
    // time.
    void (*request)(cw_peer *peer, void *state, const cw_peer_request *request);
    // Handles everything strictly before until_ps, and returns the time of the next event or
    // CW_PEER_NEVER. A model that holds no request is left alone until the next one comes.
    uint64_t (*run)(cw_peer *peer, void *state, uint64_t until_ps);
    // However the run ends, if `begin` was due. After an orderly run every request has been
    // completed, end_ps is the last moment of any client, and the last to leave waits for this
    // call. Otherwise it is 0.
    void (*end)(cw_peer *peer, void *state, uint64_t end_ps);
} cw_peer_memory;

// From a callback, once for each request: it is done at done_ps, which may lie in the future.
void cw_peer_complete(cw_peer *peer, const cw_peer_request *request, uint64_t done_ps);

bool cw_peer_serve_memory_sized(cw_peer *peer, const cw_peer_memory *memory, size_t size);

// Listens, serves one GPU or as many as --clients, and succeeds if all leave in order.
static inline bool cw_peer_serve_memory(cw_peer *peer, const cw_peer_memory *memory)
{
    return cw_peer_serve_memory_sized(peer, memory, sizeof *memory);
}

// A memory that works by a clock, as most DRAM simulators do. The library cuts requests into its
// transactions and offers them before each tick: the channels in turn, and each in order until one
// is refused.

typedef struct cw_peer_clocked_memory {
    void *state;
    uint64_t channels, channel_bytes; // as above
    uint64_t period_fs;               // in femtoseconds; cycle n begins at exactly n periods
    uint64_t transaction_bytes;       // a power of two
    // The clock stops once the memory has held no request for so long, until the next one. That
    // saves host time, and loses the refreshes and the energy of the pause. 0 never stops it.
    uint64_t longest_idle_ps;

    // The part of `request` at `address`, a multiple of transaction_bytes. False refuses it for
    // now.
    bool (*offer)(cw_peer *peer, void *state, const cw_peer_request *request, uint64_t address);
    void (*tick)(cw_peer *peer, void *state);
    // May be NULL. After an orderly run, the clock has reached the GPU's last moment.
    void (*end)(cw_peer *peer, void *state);
} cw_peer_clocked_memory;

// From `offer` or `tick`, once for each part that was taken: it is done as this cycle begins.
void cw_peer_complete_part(cw_peer *peer, const cw_peer_request *request);

bool cw_peer_serve_clocked_memory_sized(cw_peer *peer, const cw_peer_clocked_memory *memory,
                                        size_t size);

static inline bool cw_peer_serve_clocked_memory(cw_peer *peer, const cw_peer_clocked_memory *memory)
{
    return cw_peer_serve_clocked_memory_sized(peer, memory, sizeof *memory);
}

// A client of a memory, such as a CPU that shares it with a GPU. The options "connect-timeout",
// "key" and "record" apply. Its loop is:
//
//     if (next_event_ps < cw_peer_answer_ps(peer))   handle that event, which may make accesses
//     else if (cw_peer_take_answer(peer, &tag))      handle that answer
//     else                                           cw_peer_sync_memory(peer, next_event_ps, true)

typedef struct cw_peer_client {
    const char *endpoint;   // where the memory listens
    const char *server_key; // the file of its public key, if it has one
    const char *name;       // for messages and statistics; NULL is "CPU"
    uint32_t number;        // at a shared memory, where a GPU is 0 unless it is told otherwise
    uint64_t latency_ps;    // of the link, one way; 0 takes the memory's, if that states one
    uint64_t outstanding;   // the most accesses at once whose answers have not been taken
    // So many consecutive bytes lie on one channel: a multiple of 128, or 0 for 256.
    uint64_t interleave_bytes;
} cw_peer_client;

bool cw_peer_join_memory_sized(cw_peer *peer, const cw_peer_client *client, size_t size);

// Connects. If the memory takes its channels from a GPU, this waits until one has connected.
static inline bool cw_peer_join_memory(cw_peer *peer, const cw_peer_client *client)
{
    return cw_peer_join_memory_sized(peer, client, sizeof *client);
}

// The client's addresses run from 0 to below this, over all the channels.
uint64_t cw_peer_memory_bytes(const cw_peer *peer);

// Reads or writes the 32-byte sectors that hold these bytes of one 128-byte line. Times must not
// decrease. Writes are answered too, each with its tag.
bool cw_peer_access(cw_peer *peer, uint64_t time_ps, uint64_t address, uint32_t bytes,
                    bool is_write, uint64_t tag);

// No answer that is yet to be taken arrives earlier. CW_PEER_NEVER if none is outstanding.
uint64_t cw_peer_answer_ps(const cw_peer *peer);

// Takes an answer that arrives at just that time. False if it is not known yet which comes next.
bool cw_peer_take_answer(cw_peer *peer, uint64_t *tag);

// Sends the accesses, promises that only an answer can cause another before wake_ps, and receives.
// With `wait` it blocks for a moment if nothing has come. Other clients cannot pass the promise,
// so call it before waiting for anything else, and now and then in a long run without accesses.
bool cw_peer_sync_memory(cw_peer *peer, uint64_t wake_ps, bool wait);

// Says goodbye, or passes on the peer's failure. It waits for no other client, so leave the memory
// before a GPU that shares it.
bool cw_peer_leave_memory(cw_peer *peer, uint64_t end_ps);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
