/* An X server of our own, for GLX on a machine that has no display. */
#pragma once

#include "base/error.h"

/* Starts Xvfb, or the program that FENCEPOST_XVFB names, and points DISPLAY at it for this process
 * and those that it starts. The server ends when this process does, however that ends. Call it from
 * the main thread; once it has succeeded, it does nothing more. */
bool xvfb_start(Error *error);
