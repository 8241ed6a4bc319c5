/* The baselines of `fencepost bench`: round trips of one object, written as the vendors' samples
 * are, with direct calls that do not pass the dispatcher. GL copies, and a kernel adds. Nothing is
 * read back until the end, when one element shows that the loop did its work. */
#pragma once

#include "driver/device/device.h"

typedef struct {
    Bridge bridge; /* cl-host or cuda-gl */
    uint32_t size; /* of the bytes that go each way */
    bool images;   /* square RGBA8 ones, on cuda-gl */
} PlainLoop;

/* Called after each round trip. False ends the loop. */
typedef bool PlainTurn(void);

/* The device has the bridge open. What the loop makes is left for the process's end. */
bool plain_loop_run(Device *device, PlainLoop loop, PlainTurn *turn, Error *error);

/* A driver's function, which was found when the device was opened. */
#define DIRECT(name) ((__typeof__(&(name)))library_address(&info_##name))

/* These have a GL context current. Each counts its round trips, and gives the first element, which
 * began as 0 and has had 1 added in each. */
typedef struct {
    uint32_t trips, element;
} PlainResult;
bool plain_cl_host(Device *device, PlainLoop loop, PlainTurn *turn, PlainResult *result,
                   Error *error);
bool plain_cuda_gl(Device *device, PlainLoop loop, PlainTurn *turn, PlainResult *result,
                   Error *error);
