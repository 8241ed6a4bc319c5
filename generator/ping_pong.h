/* Ping-pongs: programs that pass objects from GL to an importer and back, round after round. GL
 * copies and the importer adds, each from what the other has just written. So a byte that goes
 * wrong in any round is still wrong at the end, and no witness is needed. */
#pragma once

#include "program/capabilities.h"

enum { MAX_PING_PONG_WIDTH = MAX_OBJECTS };
/* The sizes of a soak, and of the loops that it is measured against. */
enum { SMALL_PING_PONG_SIZE = 4096, FRAME_PING_PONG_SIZE = 2048 * 2048 * 4 };

/* Where a bridge allows less than this asks for, a ping-pong has as much as it allows. */
typedef struct {
    Bridge bridge;
    uint32_t width;   /* how many objects, or pairs of images, each thread passes in a round */
    uint32_t size;    /* the bytes of each that go each way; a multiple of 4 */
    uint32_t rounds;  /* odd, or a sum could wrap round to what was there before */
    uint32_t threads; /* each with its own contexts and objects; 0 is 1 */
    bool images;      /* images are preferred to buffers */
} PingPong;

/* False if the device has no ping-pong on that bridge. Otherwise the caller frees the program. */
bool ping_pong_build(PingPong ping_pong, const Capabilities *capabilities, Program *program);
