/* Loads vendors' libraries at run time, and identifies the ones that are loaded. */
#pragma once

#include "driver/device/description.h"

typedef struct {
    const char *symbol;
    void *pointer; /* to the function pointer that gets its address */
} EntryPoint;

/* The library stays loaded. A preloaded definition wins, as it would had we linked to it. */
bool library_load(const char *name, const EntryPoint *entries, size_t count, Error *error);
/* Adds the library that holds this address to the driver's, if any does. */
void library_identify(const void *address, DriverInfo *driver);
