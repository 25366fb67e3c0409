// The `config` of a statistics file.
#ifndef CW_STORED_CONFIG_H
#define CW_STORED_CONFIG_H

#include "frontend/config/keys.h"

#include <jansson.h>

// A key that an older file lacks has the value that stands for how that release behaved.
bool cw_stored_config_read(const json_t *object, cw_config *config, cw_error *error);

#endif
