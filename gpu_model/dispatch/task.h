// A host command, from its arrival until it is answered or, in a stream, done.
#ifndef CW_TASK_H
#define CW_TASK_H

#include "gpu_model/engine/event.h"
#include "gpu_model/host_port.h"

#include <stdlib.h>

typedef struct cw_task {
    cw_event event;
    cw_host_command command; // its name and data lie after the task, in the same allocation
    struct cw_task *behind;  // in its stream
    cw_time start_cycle;
    bool started;
    bool awaits_release; // a HOLD whose RELEASE has not been sent
} cw_task;

// Copies the command, which is due then. NULL if the host has no memory.
static inline cw_task *cw_task_create(const cw_host_command *command, cw_time due)
{
    size_t name_bytes = command->name ? strlen(command->name) + 1 : 0;
    cw_task *task = malloc(sizeof *task + command->data_bytes + name_bytes);
    if (!task)
        return NULL;
    *task = (cw_task){.event.cycle = due, .command = *command};
    uint8_t *data = (uint8_t *)(task + 1);
    task->command.data =
        command->data_bytes ? memcpy(data, command->data, command->data_bytes) : data;
    if (command->name)
        task->command.name = memcpy(data + command->data_bytes, command->name, name_bytes);
    return task;
}

#endif
