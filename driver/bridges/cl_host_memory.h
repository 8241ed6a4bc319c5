/* The end of a cl-host buffer. GL may free the memory only once OpenCL has let go of it, which can
 * be long after the release: an event may hold on to its command's buffers (LIFE-6). */
#pragma once

#include "driver/backend/backend.h"

void cl_host_memory_begin(Lane *lane);
/* Releases the object's OpenCL buffer, which is not mapped, and takes over GL's. Deletes each such
 * GL buffer that OpenCL has let go of. */
void cl_host_memory_retire(Lane *lane, uint32_t object);
/* At the program's end: releases it, waits for OpenCL, and deletes all that were taken over. */
void cl_host_memory_await(Lane *lane, uint32_t object);
void cl_host_memory_end(Lane *lane);
