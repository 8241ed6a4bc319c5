/* The load under which this process makes its findings, which each of them states. */
#pragma once

typedef enum { LOAD_NONE, LOAD_GPU, LOAD_CPU, LOAD_BOTH, LOAD_COUNT } Load;

extern const char *const load_names[LOAD_COUNT];
/* Set by runner/supervisor/background_load.h alone. */
extern Load load_in_force;
