/* The exit statuses of the `fencepost` command, and the way out for its own failures. */
#pragma once

typedef enum {
    STATUS_CLEAN = 0,
    STATUS_FINDING = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_OWN_FAILURE = 3,
    STATUS_CUT_SHORT = 4,
    STATUS_CANNOT_RUN = 77,
} Status;

/* Prints "fencepost: message" on standard error, and returns the status. */
Status complain(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Prints the message and exits with STATUS_OWN_FAILURE. */
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
