// The synchronisation rule, by worked cases and against a sequential run: random components
// trade messages under a random interleaving, and must log what one event queue logs.
#include "bridge/sync.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MAX_PARTS = 4, MAX_EVENTS = 512, LOCAL = MAX_PARTS, STALL_TURNS = 2000 };

typedef enum rule { CORRECT, FORGETS_UNSEEN, RUNS_TIES } rule;
typedef enum outcome { SAME, DIFFERENT, BREACH, STALL } outcome;

typedef struct topology {
    unsigned parts, edge_count;
    unsigned edges[3][2];
} topology;

static const topology pair = {2, 1, {{0, 1}}};
static const topology chain = {3, 2, {{0, 1}, {1, 2}}};
static const topology star = {4, 3, {{0, 1}, {0, 2}, {0, 3}}};
static const topology triangle = {3, 3, {{0, 1}, {1, 2}, {0, 2}}};

typedef struct event {
    cw_time time;
    uint64_t source, sequence, payload;
} event;

// What travels: a message, or the promise that ends a frame.
typedef struct item {
    bool ends_frame;
    event message;
    cw_promise promise;
} item;

typedef struct link_end {
    cw_time latency; // towards the peer; 0 if there is no such link
    cw_sync sync;
    item *items; // [delivered, posted) are on the wire and [posted, count) in the outbox
    size_t delivered, posted, count;
} link_end;

typedef struct part {
    link_end links[MAX_PARTS];
    event queue[MAX_EVENTS];
    size_t queued;
    uint64_t handled, history;
    cw_time done_before;
} part;

typedef struct world {
    part parts[MAX_PARTS];
    unsigned part_count;
    rule rule;
    cw_time gap, end;
    uint64_t frames, interleaving;
} world;

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15ULL + 1;
    return value ^ value >> 29;
}

static uint64_t draw(uint64_t *state, uint64_t below)
{
    *state = mix(*state);
    return (*state >> 32) * below >> 32;
}

static void enqueue(part *self, event next)
{
    assert_true(self->queued < MAX_EVENTS);
    self->queue[self->queued++] = next;
}

static void append(link_end *link, item next)
{
    if (link->count % 64 == 0)
        link->items = test_realloc(link->items, (link->count + 64) * sizeof *link->items);
    link->items[link->count++] = next;
}

static world *build(const topology *shape, rule chosen, uint64_t seed, cw_time gap)
{
    world *all = test_calloc(1, sizeof *all);
    all->part_count = shape->parts;
    all->rule = chosen;
    all->gap = gap;
    all->end = 30 * gap;
    for (unsigned i = 0; i < shape->edge_count; i++)
        for (unsigned side = 0; side < 2; side++) {
            unsigned from = shape->edges[i][side], to = shape->edges[i][!side];
            cw_time latency = 1 + draw(&seed, 9);
            all->parts[from].links[to].latency = latency;
            all->parts[to].links[from].sync.reply_latency_ps = latency;
        }
    for (unsigned name = 0; name < shape->parts; name++) {
        all->parts[name].history = draw(&seed, UINT32_MAX);
        enqueue(&all->parts[name], (event){.time = 3 * name, .source = LOCAL});
    }
    all->interleaving = seed;
    return all;
}

static void demolish(world *all)
{
    for (unsigned name = 0; name < MAX_PARTS; name++)
        for (unsigned peer = 0; peer < MAX_PARTS; peer++)
            test_free(all->parts[name].links[peer].items);
    test_free(all);
}

static bool comes_before(const event *a, const event *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    return a->source != b->source ? a->source < b->source : a->sequence < b->sequence;
}

// Every part always has one: its next local event.
static event *earliest(part *self)
{
    event *best = self->queue;
    for (size_t i = 1; i < self->queued; i++)
        if (comes_before(&self->queue[i], best))
            best = &self->queue[i];
    return best;
}

// What an event does depends on the part's whole history.
static void step(world *all, unsigned name)
{
    part *self = &all->parts[name];
    event *slot = earliest(self), now = *slot;
    *slot = self->queue[--self->queued];
    self->done_before = now.time + 1;
    self->handled++;
    self->history = mix(mix(mix(self->history + now.time) + now.source) + now.payload);

    uint64_t dice = self->history;
    if (now.source == LOCAL)
        enqueue(self, (event){.time = now.time + 1 + draw(&dice, all->gap), .source = LOCAL});
    if (draw(&dice, 10) >= 7)
        return;
    link_end *link = &self->links[name];
    while (!link->latency)
        link = &self->links[draw(&dice, all->part_count)];
    event message = {now.time + link->latency, name, self->handled, draw(&dice, UINT16_MAX)};
    cw_sync_send(&link->sync, message.time);
    append(link, (item){.message = message});
}

static void run_sequential(world *all)
{
    for (;;) {
        unsigned first = 0;
        for (unsigned name = 1; name < all->part_count; name++)
            if (earliest(&all->parts[name])->time < earliest(&all->parts[first])->time)
                first = name;
        if (earliest(&all->parts[first])->time >= all->end)
            return;
        step(all, first);
        for (unsigned peer = 0; peer < all->part_count; peer++) {
            link_end *link = &all->parts[first].links[peer];
            while (link->delivered < link->count)
                enqueue(&all->parts[peer], link->items[link->delivered++].message);
        }
    }
}

// The least bound over a part's links, but for the one to `except`.
static cw_time bound(const world *all, const part *self, unsigned except)
{
    cw_time least = CW_NEVER;
    for (unsigned peer = 0; peer < all->part_count; peer++) {
        const cw_sync *sync = &self->links[peer].sync;
        if (self->links[peer].latency && peer != except)
            least = cw_min(least,
                           all->rule == FORGETS_UNSEEN ? sync->heard.next_ps : cw_sync_bound(sync));
    }
    return least;
}

static bool receive_frame(part *self, cw_sync *sync, link_end *wire)
{
    cw_error error;
    for (;;) {
        const item *next = &wire->items[wire->delivered++];
        if (next->ends_frame)
            return cw_sync_hear(sync, next->promise, &error);
        if (next->message.time < self->done_before ||
            !cw_sync_receive(sync, next->message.time, &error))
            return false;
        enqueue(self, next->message);
    }
}

static void make_promises(world *all, part *self)
{
    for (unsigned peer = 0; peer < all->part_count; peer++) {
        link_end *link = &self->links[peer];
        cw_time wake = cw_min(earliest(self)->time, bound(all, self, peer));
        cw_time next = wake >= all->end ? CW_NEVER : wake + link->latency;
        if (!link->latency || !cw_sync_owes(&link->sync, next))
            continue;
        append(link, (item){.ends_frame = true, .promise = cw_sync_tell(&link->sync, next)});
        link->posted = link->count;
        all->frames++;
    }
}

static bool has_work(world *all)
{
    for (unsigned name = 0; name < all->part_count; name++) {
        if (earliest(&all->parts[name])->time < all->end)
            return true;
        for (unsigned peer = 0; peer < all->part_count; peer++)
            if (all->parts[name].links[peer].delivered < all->parts[name].links[peer].count)
                return true;
    }
    return false;
}

static outcome run_distributed(world *all)
{
    for (unsigned idle_turns = 0; has_work(all); idle_turns++) {
        if (idle_turns > STALL_TURNS)
            return STALL;
        unsigned name = (unsigned)draw(&all->interleaving, all->part_count);
        part *self = &all->parts[name];
        for (unsigned peer = 0; peer < all->part_count; peer++) {
            link_end *wire = &all->parts[peer].links[name];
            for (; wire->delivered < wire->posted && draw(&all->interleaving, 10) < 6;
                 idle_turns = 0)
                if (!receive_frame(self, &self->links[peer].sync, wire))
                    return BREACH;
        }
        while (draw(&all->interleaving, 10) < 9) {
            cw_time limit = cw_time_add(bound(all, self, name), all->rule == RUNS_TIES);
            if (earliest(self)->time >= cw_min(limit, all->end))
                break;
            step(all, name);
            idle_turns = 0;
        }
        make_promises(all, self);
    }
    return SAME;
}

static outcome trial(const topology *shape, rule chosen, uint64_t seed, cw_time gap,
                     uint64_t *frames)
{
    world *linked = build(shape, chosen, seed, gap), *reference = build(shape, chosen, seed, gap);
    run_sequential(reference);
    outcome result = run_distributed(linked);
    for (unsigned name = 0; name < shape->parts && result == SAME; name++) {
        assert_true(reference->parts[name].handled >= 30);
        if (linked->parts[name].history != reference->parts[name].history)
            result = DIFFERENT;
    }
    *frames = linked->frames;
    demolish(linked);
    demolish(reference);
    return result;
}

static void every_topology_matches_the_sequential_run(void **state)
{
    (void)state;
    const topology shapes[] = {pair, chain, star, triangle};
    uint64_t frames;
    for (size_t i = 0; i < CW_COUNT_OF(shapes); i++) {
        for (uint64_t seed = 0; seed < 200; seed++)
            assert_int_equal(trial(&shapes[i], CORRECT, seed, 6, &frames), SAME);
        for (uint64_t seed = 0; seed < 5; seed++)
            assert_int_equal(trial(&shapes[i], CORRECT, seed, 2000, &frames), SAME);
    }
}

// Null messages would need a frame every few time units, or millions here.
static void idle_time_costs_no_frames_on_a_tree(void **state)
{
    (void)state;
    uint64_t frames;
    assert_int_equal(trial(&star, CORRECT, 1, 1000000, &frames), SAME);
    assert_in_range(frames, 100, 10000);
}

static void broken_rules_are_caught(void **state)
{
    (void)state;
    for (rule broken = FORGETS_UNSEEN; broken <= RUNS_TIES; broken++) {
        unsigned caught = 0;
        uint64_t frames;
        for (uint64_t seed = 0; seed < 50; seed++)
            caught += trial(&chain, broken, seed, 20, &frames) != SAME;
        assert_true(caught > 0);
    }
}

static void hear(cw_sync *sync, cw_time next_ps, uint64_t seen)
{
    cw_error error;
    assert_true(cw_sync_hear(sync, (cw_promise){next_ps, seen}, &error));
}

static void the_earliest_unseen_stamp_limits_the_bound(void **state)
{
    (void)state;
    cw_sync sync = {.reply_latency_ps = 10};
    assert_int_equal(cw_sync_bound(&sync), 0);
    hear(&sync, CW_NEVER, 0);
    cw_sync_send(&sync, 120);
    cw_sync_send(&sync, 100);
    cw_sync_tell(&sync, 130);
    cw_sync_send(&sync, 150);
    cw_sync_tell(&sync, 160);
    assert_int_equal(cw_sync_bound(&sync), 110);
    hear(&sync, 500, 2);
    assert_int_equal(cw_sync_bound(&sync), 160);
    hear(&sync, 500, 3);
    assert_int_equal(cw_sync_bound(&sync), 500);
}

static void many_frames_in_flight_keep_the_bound_safe(void **state)
{
    (void)state;
    enum { FRAMES = 3 * CW_UNSEEN_GROUPS };
    cw_sync sync = {.reply_latency_ps = 10};
    hear(&sync, CW_NEVER, 0);
    for (uint64_t i = 1; i <= FRAMES; i++) {
        cw_sync_send(&sync, 100 * i);
        cw_sync_tell(&sync, 100 * i);
    }
    for (uint64_t seen = 0; seen < FRAMES; seen++) {
        hear(&sync, CW_NEVER, seen);
        assert_in_range(cw_sync_bound(&sync), 110, 100 * (seen + 1) + 10);
    }
    hear(&sync, CW_NEVER, FRAMES);
    assert_int_equal(cw_sync_bound(&sync), CW_NEVER);
}

static void an_idle_peer_is_owed_only_messages_and_never(void **state)
{
    (void)state;
    cw_sync sync = {.reply_latency_ps = 10};
    assert_true(cw_sync_owes(&sync, 50));
    cw_sync_tell(&sync, 50);
    assert_false(cw_sync_owes(&sync, 50));
    hear(&sync, CW_NEVER, 0);
    assert_false(cw_sync_owes(&sync, 9000));
    assert_true(cw_sync_owes(&sync, CW_NEVER));
    cw_sync_send(&sync, 9000);
    assert_true(cw_sync_owes(&sync, 50));
}

static void broken_promises_are_named(void **state)
{
    (void)state;
    cw_error error;
    cw_sync sync = {.reply_latency_ps = 10};
    hear(&sync, 100, 0);
    assert_true(cw_sync_receive(&sync, 100, &error));
    assert_false(cw_sync_receive(&sync, 99, &error));
    assert_non_null(strstr(error.text, "stamped 99 ps after a promise of nothing before 100 ps"));
    assert_false(cw_sync_hear(&sync, (cw_promise){99, 0}, &error));
    assert_false(cw_sync_hear(&sync, (cw_promise){200, 1}, &error));
    assert_non_null(strstr(error.text, "`seen` is 1"));
    hear(&sync, CW_NEVER, 0);
    assert_false(cw_sync_receive(&sync, 5000, &error));
    assert_non_null(strstr(error.text, "never"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_topology_matches_the_sequential_run),
        cmocka_unit_test(idle_time_costs_no_frames_on_a_tree),
        cmocka_unit_test(broken_rules_are_caught),
        cmocka_unit_test(the_earliest_unseen_stamp_limits_the_bound),
        cmocka_unit_test(many_frames_in_flight_keep_the_bound_safe),
        cmocka_unit_test(an_idle_peer_is_owed_only_messages_and_never),
        cmocka_unit_test(broken_promises_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
