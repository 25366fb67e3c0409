// The warp schedulers and replacement policies that a configuration can name. A new one is a row
// here, and a file that defines what the row names: see core/scheduler.h and mem/replacement.h.
#ifndef CW_POLICIES_H
#define CW_POLICIES_H

// X(NAME, name, definition, meaning)
// clang-format off
#define CW_SCHEDULERS(X) \
    X(GTO, "gto", cw_greedy_then_oldest, "greedy, then oldest") \
    X(LRR, "lrr", cw_loose_round_robin, "loose round robin") \
    X(TWO_LEVEL, "two_level", cw_two_level, "round robin within an active set")

// Besides least recently used, which the tags do without a call.
#define CW_REPLACEMENTS(X) \
    X(FIFO, "fifo", cw_first_in_first_out, "first in")
// clang-format on

#define CW_POLICY_CHOICE(id, name, ...) "|" name
#define CW_POLICY_MEANING(id, name, definition, meaning) "; " name ": " meaning

#define CW_SCHEDULER_NAMES (&CW_SCHEDULERS(CW_POLICY_CHOICE)[1])
#define CW_SCHEDULER_MEANING "the warp that issues" CW_SCHEDULERS(CW_POLICY_MEANING)
#define CW_REPLACEMENT_NAMES "lru" CW_REPLACEMENTS(CW_POLICY_CHOICE)
#define CW_REPLACEMENT_MEANING \
    "the line that makes way; lru: least recently used" CW_REPLACEMENTS(CW_POLICY_MEANING)

#define CW_SCHEDULER_ID(id, ...) CW_SCHEDULER_##id,
#define CW_REPLACEMENT_ID(id, ...) CW_REPLACE_##id,

enum { CW_SCHEDULERS(CW_SCHEDULER_ID) };
enum { CW_REPLACE_LRU, CW_REPLACEMENTS(CW_REPLACEMENT_ID) };

#endif
