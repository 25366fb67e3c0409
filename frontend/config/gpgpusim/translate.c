// Runs the rules, and keeps track of which option answers for which key.
#include "frontend/config/gpgpusim/rules.h"

#include <stdarg.h>
#include <string.h>

static void name_source(const cw_gpgpusim *settings, gs_id id, cw_error *error)
{
    const gs_id name = settings->at[id].name;
    const gs_setting *given = &settings->at[name];
    if (given->place[0])
        cw_fail_more(error, "%s: %s", given->place, cw_gs_options[name].name);
    else
        cw_fail_more(error, "GPGPU-Sim's default for %s", cw_gs_options[id].name);
}

void cw_gs_refuse(gs_translation *t, const char *format, ...)
{
    if (t->failed)
        return;
    cw_error cause;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&cause, format, arguments);
    va_end(arguments);
    t->error->text[0] = '\0';
    name_source(t->settings, t->source, t->error);
    t->failed = !cw_fail_more(t->error, ": %s", cause.text);
}

void cw_gs_remark(gs_translation *t, gs_id id, gs_treatment treatment, const char *format, ...)
{
    gs_setting *setting = &t->settings->at[id];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(setting->remark, sizeof setting->remark, format, arguments);
    va_end(arguments);
    setting->treatment = treatment;
}

bool cw_gs_due(gs_translation *t, const gs_id *ids, size_t count)
{
    for (size_t i = 0; i < count && !t->failed; i++) {
        if (t->settings->at[ids[i]].fresh) {
            t->source = ids[i];
            return true;
        }
    }
    return false;
}

void cw_gs_put(gs_translation *t, uint64_t *field, uint64_t value)
{
    const size_t offset = (size_t)((char *)field - (char *)t->config);
    const cw_key *key = t->keys.at;
    while (key->offset != offset)
        key++;
    const cw_quantity_range range = key->range;
    if (key->form == CW_KEY_NUMBER && (value < range.least || value > range.most))
        cw_gs_refuse(t, "this makes %s %s, but it must be from %s to %s", key->name,
                     cw_quantity_format(range.quantity, value).text,
                     cw_quantity_format(range.quantity, range.least).text,
                     cw_quantity_format(range.quantity, range.most).text);
    if (t->failed)
        return;
    *field = value;
    t->settings->source_of_key[key - t->keys.at] = (uint16_t)(t->source + 1);
}

void cw_gs_copy(gs_translation *t, gs_id id, uint64_t *field)
{
    if (gs_due(t, id))
        cw_gs_put(t, field, gs_number(t, id, 0));
}

// Every gpgpusim.config has these, and a file of a few changes hardly has them all.
static bool describes_whole_gpu(const cw_gpgpusim *settings)
{
    return settings->at[GS_GPGPU_N_CLUSTERS].known && settings->at[GS_GPGPU_N_MEM].known &&
           settings->at[GS_GPGPU_CLOCK_DOMAINS].known &&
           settings->at[GS_GPGPU_SHADER_CORE_PIPELINE].known &&
           settings->at[GS_GPGPU_SHADER_REGISTERS].known && settings->at[GS_GPGPU_CACHE_DL2].known;
}

static void take_defaults(cw_gpgpusim *settings, cw_error *error)
{
    for (gs_id id = 0; id < GS_OPTION_COUNT; id++) {
        const gs_option *option = &cw_gs_options[id];
        gs_setting *setting = &settings->at[id];
        if (!setting->known && option->default_text) {
            setting->name = id;
            setting->known = cw_gs_parse(option->syntax, cw_span_of(option->default_text),
                                         &setting->value, error);
        }
        setting->fresh = setting->known;
    }
    settings->whole = true;
}

bool cw_gpgpusim_translate(cw_gpgpusim *settings, cw_config *config, cw_error *error)
{
    if (!settings->any)
        return true;
    gs_translation t = {.settings = settings,
                        .config = config,
                        .starts_whole = !settings->whole && describes_whole_gpu(settings),
                        .error = error};
    cw_keys_list(&t.keys);
    if (t.starts_whole) {
        take_defaults(settings, error);
        cw_config_make_former(config); // GPGPU-Sim models none of that
    }
    cw_gs_translate_sm(&t);
    cw_gs_translate_opcodes(&t);
    cw_gs_translate_caches(&t);
    cw_gs_translate_dram(&t);
    cw_gs_translate_latencies(&t);
    for (gs_id id = 0; id < GS_OPTION_COUNT; id++)
        settings->at[id].fresh = false;
    return !t.failed;
}

static bool names_key(const char *message, const char *key)
{
    const char *at = strstr(message, key);
    return at && !strspn(at + strlen(key), "_abcdefghijklmnopqrstuvwxyz");
}

void cw_gpgpusim_trace_back(const cw_gpgpusim *settings, cw_error *error)
{
    const cw_error message = *error;
    cw_keys keys;
    cw_keys_list(&keys);
    for (size_t i = 0; i < CW_KEY_COUNT; i++) {
        if (settings->source_of_key[i] && names_key(message.text, keys.at[i].name)) {
            cw_fail_more(error, "; %s comes from ", keys.at[i].name);
            name_source(settings, settings->source_of_key[i] - 1U, error);
        }
    }
}
