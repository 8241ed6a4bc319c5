/* How fast the oracle makes and compares the data of a large object, beside memcpy. */
#pragma once

/* In bytes a second, each the best of its tries. */
typedef struct {
    double copying, making, comparing;
} OracleSpeed;

OracleSpeed oracle_speed_measure(double seconds);
