#include "gpu_model/engine/workers.h"

#include "gpu_model/engine/prefetch.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// A sleep and a wake-up take about as long as a window, so a thread first looks this many times,
// which is some tens of microseconds. Yielding between looks would give a busy host whole slices.
enum { LOOKS = 100000 };

typedef struct lane {
    // The first job that has not been taken, above the end of those. Others take from the end.
    _Alignas(CW_HOST_LINE_BYTES) atomic_uint_least64_t left;
    cw_workers *team;
    pthread_t thread;
    unsigned index;
} lane;

// A number that some threads wait for.
typedef struct signal_word {
    _Alignas(CW_HOST_LINE_BYTES) atomic_uint value;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} signal_word;

struct cw_workers {
    cw_job *job;
    void *context;
    unsigned count, started;
    atomic_bool stopping;
    signal_word rounds;     // begun
    signal_word unfinished; // jobs
    lane lanes[];
};

static unsigned await_change(signal_word *word, unsigned known)
{
    unsigned value;
    for (unsigned look = 0; look < LOOKS; look++)
        if ((value = atomic_load(&word->value)) != known)
            return value;
    pthread_mutex_lock(&word->lock);
    atomic_fetch_add(&word->sleepers, 1);
    while ((value = atomic_load(&word->value)) == known)
        pthread_cond_wait(&word->changed, &word->lock);
    atomic_fetch_sub(&word->sleepers, 1);
    pthread_mutex_unlock(&word->lock);
    return value;
}

static void add(signal_word *word, unsigned amount)
{
    atomic_fetch_add(&word->value, amount);
    if (!atomic_load(&word->sleepers))
        return;
    pthread_mutex_lock(&word->lock);
    pthread_cond_broadcast(&word->changed);
    pthread_mutex_unlock(&word->lock);
}

static bool take(lane *from, bool is_own, uint32_t *index)
{
    uint64_t left = atomic_load(&from->left);
    do {
        if (left >> 32 == (uint32_t)left)
            return false;
    } while (
        !atomic_compare_exchange_weak(&from->left, &left, is_own ? left + (1ULL << 32) : left - 1));
    *index = is_own ? (uint32_t)(left >> 32) : (uint32_t)left - 1;
    return true;
}

static void do_jobs(cw_workers *team, unsigned worker)
{
    unsigned done = 0;
    for (unsigned turn = 0; turn < team->count; turn++) {
        lane *from = &team->lanes[(worker + turn) % team->count];
        for (uint32_t index; take(from, turn == 0, &index); done++)
            team->job(team->context, from->index, index, worker);
    }
    if (done)
        add(&team->unfinished, 0 - done);
}

static void *work(void *argument)
{
    const lane *own = argument;
    cw_workers *team = own->team;
    (void)fesetenv(FE_DFL_ENV);
    for (unsigned round = 0; !atomic_load(&team->stopping); do_jobs(team, own->index))
        round = await_change(&team->rounds, round);
    return NULL;
}

cw_workers *cw_workers_create(unsigned count, void *context)
{
    const size_t bytes = sizeof(cw_workers) + count * sizeof(lane);
    cw_workers *team = aligned_alloc(_Alignof(cw_workers), bytes);
    if (!team)
        return NULL;
    memset(team, 0, bytes);
    team->context = context;
    team->count = count;
    team->rounds = team->unfinished =
        (signal_word){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    for (unsigned i = 0; i < count; i++)
        team->lanes[i] = (lane){.team = team, .index = i};

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; team->started + 1 < count; team->started++) {
        lane *member = &team->lanes[team->started + 1];
        if (pthread_create(&member->thread, NULL, work, member) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (team->started + 1 == count)
        return team;
    cw_workers_destroy(team);
    return NULL;
}

void cw_workers_destroy(cw_workers *workers)
{
    if (!workers)
        return;
    atomic_store(&workers->stopping, true);
    add(&workers->rounds, 1);
    for (unsigned i = 1; i <= workers->started; i++)
        pthread_join(workers->lanes[i].thread, NULL);
    free(workers);
}

void cw_workers_run(cw_workers *workers, cw_job *job, const uint32_t *counts)
{
    unsigned jobs = 0;
    for (unsigned i = 0; i < workers->count; i++)
        jobs += counts[i];
    workers->job = job;
    atomic_store(&workers->unfinished.value, jobs);
    for (unsigned i = 0; i < workers->count; i++)
        atomic_store(&workers->lanes[i].left, counts[i]);
    add(&workers->rounds, 1);
    do_jobs(workers, 0);
    for (unsigned left = atomic_load(&workers->unfinished.value); left;)
        left = await_change(&workers->unfinished, left);
}
