/* The memory of the simulated driver: as many separate copies of each object as the specifications
 * allow, which agree only where a rule says that they must. It knows nothing of time. */
#pragma once

#include "oracle/plan.h"

/* What one GL context has of one object. */
typedef struct {
    uint8_t *bound;  /* as of its last bind, with its own writes (GL-9) */
    uint8_t *shaded; /* the same with shader writes that no full barrier has published (GL-5) */
    uint8_t *dirty;  /* for each byte, whether `shaded` has it from a write */
    bool unpublished;
    unsigned visible; /* the uses that a barrier has let see `shaded` (GL-4) */
} GlView;

typedef struct {
    uint8_t *storage;
    uint8_t *outside; /* imported memory beyond GL (EXT-3), or a frame in its stream (STR-9) */
    uint8_t *acquired[API_COUNT]; /* OpenCL's and CUDA's copies (CL-4, CLGL-2, CUGL-2, EXT-7) */
    const uint8_t *current;       /* the copy that the last transfer filled */
    uint32_t carrier;   /* 1 + the semaphore whose wait will make it visible outside GL, or 0 */
    bool written_by_gl; /* since the last transfer */
    GlView views[MAX_TIMELINES];
} SimulatedObject;

typedef struct {
    const Program *program;
    uint64_t salt;
    bool zero_copy;     /* compute APIs work on the storage itself */
    bool eager_shaders; /* shader writes land at once */
    SimulatedObject *objects;
    uint8_t *arena;
} SimulatedMemory;

/* Takes `program`, `salt` and the two choices from `memory`. */
void simulated_memory_init(SimulatedMemory *memory);
void simulated_memory_free(SimulatedMemory *memory);

/* The first half of an access, which reads the object `source`. Returns the bytes that it will
 * write or log, which the caller frees; until the second half, its target holds rubbish. */
uint8_t *simulated_read(SimulatedMemory *memory, const Operation *operation, uint32_t source);
void simulated_write(SimulatedMemory *memory, const Step *step, const uint8_t *bytes);

/* GL-16: all of an unsynchronized map, which waits for nothing. */
void simulated_write_at_once(SimulatedMemory *memory, const Operation *operation);
void simulated_bind(SimulatedMemory *memory, uint8_t timeline, uint32_t object);
void simulated_barrier(SimulatedMemory *memory, uint8_t timeline, unsigned uses);
/* Whether the step is a barrier that publishes its context's shader writes to the object. */
bool simulated_barrier_publishes(const SimulatedMemory *memory, const Step *step, uint32_t object);
/* An acquire or release by OpenCL, or a map or unmap by CUDA. */
void simulated_transfer(SimulatedMemory *memory, const Step *step);
/* What a semaphore's signal or wait makes visible. */
void simulated_semaphore(SimulatedMemory *memory, const Step *step);
/* Moves a frame's planes into its stream or back, and leaves rubbish behind. */
void simulated_move_frame(SimulatedMemory *memory, uint32_t frame, bool presented);
/* What the object's present owner would read back. */
const uint8_t *simulated_contents(const SimulatedMemory *memory, uint32_t index);

bool simulated_is_consumer(const Program *program, uint8_t timeline, uint32_t object);
bool simulated_is_shader_write(const Step *step);
/* Whether a barrier for `uses` covers the GL step's source or target. */
bool simulated_barrier_covers(unsigned uses, const Step *step, bool target);
