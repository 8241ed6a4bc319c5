/* Lets an EGL 1.4 display serve where extensions give it the images and syncs of 1.5. Mesa 22's
 * software driver on a DRM node is one, on the device and GBM platforms alike. */
#pragma once

#include "driver/gl/calls.h"

/* False if the initialized display is older still, or lacks one of the extensions. */
bool gl_adopt_egl_14(EGLDisplay display);
