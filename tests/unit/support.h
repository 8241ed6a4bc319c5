/* What the unit tests share: cmocka, programs written as text, and model devices. A function here
 * that cannot do its job fails the running test. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "oracle/legality/legality.h"
#include "oracle/plan.h"
#include "program/capabilities.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Unlike cmocka's own, this is known not to return, and shows the message in TAP output too. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts the header before `body`, which so starts on line 2, and `end` after it. The caller frees
 * what these give. */
char *text_around(const char *body);
Program valid_program(const char *body);
Program legal_program(const char *body);
char *text_of(const Program *program);

/* Expects the parser to refuse these bytes at this line, with `cause` in its message. */
void expect_refused(const char *bytes, size_t size, uint32_t line, const char *cause);
/* The same of a body. */
void expect_invalid(const char *body, uint32_t line, const char *cause);
/* Expects the bytes to be these, written in hexadecimal with any spaces. */
void expect_hex(const uint8_t *bytes, size_t size, const char *hex);

/* Runs the steps on objects of zeros, and compares all of the first object in the same way. */
void expect_contents(const char *body, const char *hex);

/* The operation that the step on this line became in its first round. */
uint32_t operation_on_line(const Plan *plan, uint32_t line);

typedef struct {
    const char *name;
    Capabilities capabilities;
} ModelDevice;

enum { DEVICE_COUNT = BRIDGE_COUNT + 2 };

/* Each bridge alone, then an unlimited device, then one that can do little. */
ModelDevice device_number(size_t index);

/* What is asked of every program that the generator hands out: it is valid, legal and within the
 * capabilities, it survives printing and parsing, and it can be planned in every mode. */
void expect_runnable(const Program *program, const ModelDevice *device);
/* mutate_towards, with the features of every program that it has made so far as the history. */
void steer(Program *program, const Capabilities *capabilities, uint64_t seed);
void fill_randomly(Random *random, uint8_t *bytes, size_t size);
