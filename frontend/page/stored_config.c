#include "frontend/page/stored_config.h"

#include "frontend/config/config_file.h"
#include "frontend/page/json_walk.h"

#include <string.h>

// As --set would take it.
static cw_error text_of(const json_t *value)
{
    cw_error text = {""};
    if (json_is_string(value))
        cw_fail(&text, "%s", json_string_value(value));
    else if (json_is_boolean(value))
        cw_fail(&text, "%s", json_is_true(value) ? "on" : "off");
    else if (json_is_number(value))
        cw_fail(&text, "%.0f", json_number_value(value));
    for (size_t i = 0; i < cw_min(json_array_size(value), CW_MAX_CARVEOUTS + 1); i++)
        cw_fail_more(&text, "%s%.0f", i ? "," : "", json_number_value(json_array_get(value, i)));
    return text;
}

bool cw_stored_config_read(const json_t *object, cw_config *config, cw_error *error)
{
    if (!cw_json_find(object, "sm.count"))
        return cw_fail(error, "it describes no GPU");
    if (!cw_config_load(config, CW_BASE_CONFIG, error))
        return false;
    cw_config_make_former(config);
    cw_keys keys;
    cw_keys_list(&keys);
    for (const cw_key *key = keys.at; key < keys.at + CW_KEY_COUNT; key++) {
        const json_t *value = cw_json_find(object, key->name);
        const cw_error text = text_of(value);
        if (value && !cw_key_parse(key, cw_span_of(text.text), config, error))
            return false;
    }
    return true;
}
