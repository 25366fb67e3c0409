// The files of a sweep's folder. Each is seen whole or not at all.
#ifndef CW_SWEEP_FOLDER_H
#define CW_SWEEP_FOLDER_H

#include "frontend/base/programs.h"
#include "frontend/report/json_file.h"

#include <jansson.h>

enum { CW_SWEEP_FORMAT = 1 };

// At the top.
#define CW_SWEEP_FILE "sweep.json"
#define CW_RESULTS_FILE "results.csv"
#define CW_POINTS_FOLDER "points"
#define CW_SLURM_FOLDER "slurm"
#define CW_LOCK_FILE "lock" // a point has one too

// Of a point: what is planned, and then what its job adds.
#define CW_POINT_FILE "point.json"
#define CW_CONFIG_FILE "config.ini"
#define CW_COMMAND_FILE "command.sh"
#define CW_LOG_FILE "log"
#define CW_STATS_FILE "stats.json"
#define CW_OUT_FOLDER "out"
#define CW_RESULT_FILE "result.json"

cw_path cw_point_folder(const char *sweep_folder, const char *id);

// With the folders above it. One that exists will do.
bool cw_folder_make(const char *path, cw_error *error);

// Returns a descriptor that holds the folder's lock, or -1. Unless it `waits`, it fails at once if
// someone else has the lock.
int cw_folder_lock(const char *folder, bool waits, cw_error *error);

// Whether it has nothing but what a sweep leaves that is killed before it has stored its plan.
bool cw_folder_is_unused(const char *folder);

// Removes all of a point's files that a job has made.
bool cw_folder_clear_point(const char *point_folder, cw_error *error);

// A `lasting` file is on the disk before it appears.
bool cw_folder_write(const char *folder, const char *name, const char *text, bool lasting,
                     cw_error *error);
bool cw_folder_write_json(const char *folder, const char *name, const json_t *value, bool lasting,
                          cw_error *error);

// Waits until a file that another process has written, if there is one, is on the disk.
bool cw_folder_sync(const char *folder, const char *name, cw_error *error);

// An object of a format that this version knows, or NULL.
json_t *cw_folder_read_json(const char *folder, const char *name, cw_error *error);

// The string under `key`, or "".
const char *cw_json_field(const json_t *object, const char *key);

#endif
