#include "bridge/zmq_library.h"

#include <dlfcn.h>

// The name of every release of ZeroMQ 4 since 4.1.
#define LIBRARY "libzmq.so.5"

bool cw_zmq_load(cw_zmq_library *zmq, cw_error *error)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    bool loaded = library != NULL;
#define X(name) loaded = loaded && (zmq->name = dlsym(library, "zmq_" #name));
    CW_ZMQ_FUNCTIONS(X)
#undef X
    return loaded || cw_fail(error, "cannot load ZeroMQ, which a link needs: %s", dlerror());
}
