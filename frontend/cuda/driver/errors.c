// Error names and texts.
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/driver/error_names.h"

static const char *name_of(unsigned result)
{
    switch (result) {
    case CW_CUDA_SUCCESS: return "CUDA_SUCCESS";
#define X(name, number) \
    case number: return "CUDA_ERROR_" #name;
        CW_CU_ERRORS(X)
#undef X
    default: return NULL;
    }
}

// An error that cowarp never returns has only its name.
static const char *text_of(unsigned result)
{
    switch (result) {
#define X(name, number, runtime_name, text) \
    case number: return text;
        CW_RESULTS(X)
#undef X
    default: return name_of(result);
    }
}

static cw_result give_text(const char **to, const char *text)
{
    if (to)
        *to = text;
    return cw_cu_require(to && text);
}

CW_EXPORT cw_result cuGetErrorName(unsigned result, const char **name)
{
    return give_text(name, name_of(result));
}

CW_EXPORT cw_result cuGetErrorString(unsigned result, const char **text)
{
    return give_text(text, name_of(result) ? text_of(result) : NULL);
}
