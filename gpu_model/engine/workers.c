#include "gpu_model/engine/workers.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

// A sleep and a wake-up take about as long as a window, so a thread first looks this many times,
// which is some microseconds. Yielding between looks would give a busy host whole time slices.
enum { LOOKS = 30000 };

typedef struct worker {
    cw_workers *team;
    pthread_t thread;
    unsigned index;
} worker;

struct cw_workers {
    cw_job *job;
    void *context;
    unsigned started;
    bool stopping;
    atomic_uint rounds;   // begun
    atomic_uint finished; // jobs, over all rounds
    pthread_mutex_t lock;
    pthread_cond_t changed;
    worker members[];
};

static void await_count(cw_workers *team, const atomic_uint *counter, unsigned count)
{
    for (unsigned look = 0; look < LOOKS; look++)
        if (atomic_load(counter) == count)
            return;
    pthread_mutex_lock(&team->lock);
    while (atomic_load(counter) != count)
        pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void count_up(cw_workers *team, atomic_uint *counter)
{
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(counter, 1);
    pthread_mutex_unlock(&team->lock);
    pthread_cond_broadcast(&team->changed);
}

static void *work(void *argument)
{
    const worker *self = argument;
    cw_workers *team = self->team;
    (void)fesetenv(FE_DFL_ENV);
    for (unsigned round = 1;; round++) {
        await_count(team, &team->rounds, round);
        if (team->stopping)
            return NULL;
        team->job(team->context, self->index);
        count_up(team, &team->finished);
    }
}

cw_workers *cw_workers_create(unsigned count, cw_job *job, void *context)
{
    cw_workers *team = calloc(1, sizeof *team + count * sizeof(worker));
    if (!team)
        return NULL;
    team->job = job;
    team->context = context;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; team->started + 1 < count; team->started++) {
        worker *member = &team->members[team->started];
        *member = (worker){.team = team, .index = team->started + 1};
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
    workers->stopping = true;
    count_up(workers, &workers->rounds);
    for (unsigned i = 0; i < workers->started; i++)
        pthread_join(workers->members[i].thread, NULL);
    pthread_cond_destroy(&workers->changed);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void cw_workers_run(cw_workers *workers)
{
    count_up(workers, &workers->rounds);
    workers->job(workers->context, 0);
    await_count(workers, &workers->finished, atomic_load(&workers->rounds) * workers->started);
}
