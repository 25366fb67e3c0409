// What a thread of the user's program may have set, and the simulator must neither feel nor change.
#ifndef CW_THREAD_SETTINGS_H
#define CW_THREAD_SETTINGS_H

#include <errno.h>
#include <fenv.h>
#include <locale.h>

typedef struct cw_thread_settings {
    fenv_t floating_point;
    locale_t locale;
    int error_number;
} cw_thread_settings;

// Gives the thread the default ones, and returns those that it had.
static inline cw_thread_settings cw_thread_settings_take(void)
{
    cw_thread_settings saved = {.error_number = errno};
    saved.locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL)); // glibc allocates nothing for it
    (void)fegetenv(&saved.floating_point);
    (void)fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void cw_thread_settings_restore(const cw_thread_settings *saved)
{
    (void)fesetenv(&saved->floating_point);
    uselocale(saved->locale);
    errno = saved->error_number;
}

#endif
