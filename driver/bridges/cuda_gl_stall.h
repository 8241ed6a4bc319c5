/* `stall via=unmap`: GL's later work must follow the CUDA work before an unmap, so unmapping a
 * private buffer on a gated stream holds a GL context back for exactly as long as the gate. */
#pragma once

#include "driver/backend/backend.h"

void cuda_gl_stall_begin(Lane *lane);
StepFn cuda_gl_stall;
void cuda_gl_stall_end(Lane *lane);
