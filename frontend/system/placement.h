// Components on other machines: their keys, and the commands that start them there.
#ifndef CW_PLACEMENT_H
#define CW_PLACEMENT_H

#include "frontend/system/system.h"

// Whether any component has a host.
bool cw_system_is_spread(const cw_system *system);

// One pair serves every end of every link of a run. Does nothing if there is one.
bool cw_system_make_keys(cw_system *system, cw_error *error);
void cw_system_remove_keys(const cw_system *system);

// For a spread system whose commands are complete. Gives cowarp's own commands the keys, and each
// component that has a host its `launch` and `script`.
bool cw_system_place(cw_system *system, cw_error *error);

#endif
