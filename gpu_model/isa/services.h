// What a SERVICE instruction asks for: the work behind printf, assert, malloc and free.
//
// A text is drafted in the SM, a byte of memory at a time. The kernel loads each byte that its
// draft asks for, so strings may lie wherever a load can reach. A draft is a 32-bit handle.
#ifndef CW_SERVICES_H
#define CW_SERVICES_H

// X(NAME, text). The comments give the sources -> the result.
#define CW_SERVICES(X)                                                                         \
    X(DRAFT_PRINT, "draft_print")   /* format, arguments -> draft */                           \
    X(DRAFT_ASSERT, "draft_assert") /* condition, file, line, function -> draft */             \
    X(FEED, "feed")     /* draft, the byte last asked for -> next address, or CW_DRAFT_DONE */ \
    X(PRINT, "print")   /* draft -> what printf returns */                                     \
    X(ASSERT, "assert") /* draft */                                                            \
    X(MALLOC, "malloc") /* bytes, alignment -> address, or 0 */                                \
    X(FREE, "free")     /* address -> a cw_free_outcome */

typedef enum cw_service {
#define X(name, text) CW_SERVICE_##name,
    CW_SERVICES(X)
#undef X
        CW_SERVICE_FIRST_REMOTE = CW_SERVICE_PRINT // from here on, the dispatcher does the work
} cw_service;

enum {
    CW_DRAFT_DONE = 0,
    CW_HEAP_SERVICES = 1 << CW_SERVICE_MALLOC | 1 << CW_SERVICE_FREE,
};

typedef enum cw_free_outcome { CW_FREED, CW_FREED_TWICE, CW_NEVER_ALLOCATED } cw_free_outcome;

#endif
