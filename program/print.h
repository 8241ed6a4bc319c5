/* Writes programs in their canonical text form, which parse.h reads back unchanged. */
#pragma once

#include "program/program.h"

typedef struct {
    char text[8];
} TimelineName;

TimelineName timeline_name(const Program *program, uint8_t timeline);

/* These append to `text`. A step is printed without a line end. */
/* An image's format, shape and size, as its declaration gives them. */
void print_shape(const Object *object, Text *text);
void print_type(const Step *step, Text *text);
void print_step(const Program *program, const Step *step, Text *text);
void print_program(const Program *program, Text *text);
/* The same, with each step's number, counted from 1, in a comment. */
void print_numbered_program(const Program *program, Text *text);
