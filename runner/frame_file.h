/* A raw file of frames: the planes of one frame after another, row after row, with no padding. */
#pragma once

#include "program/program.h"

/* Maps as much of the file as the program's frames need, and makes it their data. The mapping lasts
 * as long as the process. A file that is too short is refused. */
bool frame_file_attach(const char *path, Program *program, Error *error);
