/* Reads what a user names as an INPUT: a program, a raw fuzzer input or a finding's folder. */
#pragma once

#include "program/capabilities.h"

typedef struct {
    char *path; /* of the file that was read */
    bool raw;
    bool ran_in_batch; /* it is a finding, and its folder has a batch */
    Text bytes;
    Program program; /* legal; empty while a raw input is not yet decoded */
} Input;

/* Anything that looks like text must be a legal program. On failure this has reported the file,
 * line and cause on standard error. The caller calls input_free either way. */
bool input_load(const char *path, Input *input);
/* Decodes a raw input, as a fuzz target with these capabilities would. */
void input_decode(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                  Program *program);
/* Gives a program that has no salt one that depends only on these bytes. */
void input_salt(const uint8_t *bytes, size_t size, Program *program);
void input_free(Input *input);
