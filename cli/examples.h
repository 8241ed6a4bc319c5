/* The example in each command's --help. */
#pragma once

/* Whole lines. Empty for a name that is no command's. */
const char *examples_of(const char *command);
