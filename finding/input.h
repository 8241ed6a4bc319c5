/* Reads what a user names as an INPUT: a program, a raw fuzzer input or a finding's folder. */
#pragma once

#include "base/dir.h"
#include "finding/finding.h"

/* Room for any generated program. libFuzzer cuts longer files short without a word. */
enum { MAX_INPUT_SIZE = 1 << 20, MIN_INPUT_SIZE = 16 << 10 };

/* A program that ran beside or before a finding's. */
typedef struct {
    char *path;
    Program program;
} RelatedProgram;

typedef LIST(RelatedProgram) RelatedPrograms;

typedef struct {
    char *path;   /* of the file that was read */
    char *folder; /* of a finding, or NULL */
    bool raw;
    /* The folder's, in order, once input_load_related has read them. Only a finding that an earlier
     * release stored has a batch: the programs that ran together with it. */
    RelatedPrograms batch, before;
    size_t lane; /* of the finding in `batch`, or SIZE_MAX if that cannot be told */
    Text bytes;
    Program program; /* legal; empty while a raw input is not yet decoded */
} Input;

/* Anything that looks like text, or is named NAME.fp, must be a legal program. On failure this has
 * reported the file, line and cause on standard error. The caller calls input_free either way. */
bool input_load(const char *path, Input *input);
/* Adds the path; or for a folder that is no finding's, each NAME.fp in it, if it has any. */
void input_list_paths(const char *path, Names *paths);
/* A program that cannot be read is reported in the same way, and left out. */
void input_load_related(Input *input);
/* Those programs, oldest first and without its own, as shallow copies. The caller frees the array.
 */
Program *input_list_related(const Input *input, size_t *count);
/* The bug that its notes name, as a finding that has only a signature. That is empty if none do. */
void input_noted_bug(const Input *input, Finding *bug);
/* Decodes a raw input, as a fuzz target with these capabilities would. */
void input_decode(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                  Program *program);
/* Gives a program that has no salt one that depends only on these bytes. */
void input_salt(const uint8_t *bytes, size_t size, Program *program);
void input_free(Input *input);
