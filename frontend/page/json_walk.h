// Takes a large JSON text apart, so that only one small value at a time has to be in memory.
#ifndef CW_JSON_WALK_H
#define CW_JSON_WALK_H

#include "gpu_model/error.h"

#include <jansson.h>

typedef struct cw_json_walk {
    const char *path; // for messages
    const char *text, *at, *end;
    cw_error *error;
} cw_json_walk;

// Fails, with the path and the line that it has got to.
bool cw_json_walk_fail(const cw_json_walk *walk, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// The next value, whole, or NULL.
json_t *cw_json_walk_value(cw_json_walk *walk);

// Goes through the array that comes next. `take` borrows each item.
bool cw_json_walk_array(cw_json_walk *walk, bool (*take)(void *context, json_t *item),
                        void *context);

// Goes through the object that is the whole text. `take` must walk past the value of each key.
bool cw_json_walk_object(cw_json_walk *walk, bool (*take)(void *context, const char *key),
                         void *context);

// NULL if it is not there.
json_t *cw_json_find(const json_t *root, const char *dotted_name);

#endif
