// What the statistics files are made with. A function that makes a value returns NULL if there is
// no memory.
#ifndef CW_JSON_FILE_H
#define CW_JSON_FILE_H

#include "gpu_model/counters.h"
#include "gpu_model/error.h"

#include <jansson.h>

enum { CW_STATS_FORMAT = 1 };

json_t *cw_json_number(uint64_t value);
json_t *cw_json_text(const char *value);                          // null for NULL
json_t *cw_json_ratio(double part, uint64_t whole, double scale); // null for a whole of 0

// The value if it is known, and otherwise null.
json_t *cw_json_if(bool is_known, json_t *value);

// Both take the value over. On failure they free the root too, and set it to NULL.
void cw_json_put(json_t **root, const char *dotted_name, json_t *value);
void cw_json_append(json_t **array, json_t *value);

void cw_json_put_counters(json_t **root, const cw_counters *counters);

// Frees the object.
bool cw_json_emit(FILE *to, const char *before, json_t *object, int indent);

// Fails now if the file could not be written later, and leaves none behind.
bool cw_json_check_path(const char *path, cw_error *error);

// Replaces a file atomically: with what `emit` prints, or with one object, which is freed.
bool cw_json_write_with(const char *path, bool (*emit)(FILE *to, const void *data),
                        const void *data, cw_error *error);
bool cw_json_write(const char *path, json_t *object, cw_error *error);

#endif
