/* Loads vendors' libraries at run time, and identifies the ones that are loaded. */
#pragma once

#include "driver/device/description.h"
#include "driver/dispatch/dispatch.h"

/* The library stays loaded. */
bool library_open(const char *name, Error *error);
/* Finds the call in its group's library. A preloaded definition wins, as it would had we linked to
 * the library. A call may not be made until it has been found. */
bool library_load_call(const Call *call, Error *error);
/* The same for all of a group. */
bool library_load(CallGroup group, Error *error);
/* For a call that is found in another way. False if the address is NULL. */
bool library_set_address(const Call *call, const void *address);
const void *library_address(const Call *call);
/* Adds the library that holds this address to the driver's, if any does. */
void library_identify(const void *address, DriverInfo *driver);
