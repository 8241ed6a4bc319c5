#include "finding/load.h"

const char *const load_names[LOAD_COUNT] = {"none", "gpu", "cpu", "both"};
Load load_in_force;
