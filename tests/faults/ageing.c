/* Faults that only a long life shows. Each counts calls of OpenCL and looks at no
 * clock. Preload build/tests/ageing-faults.so, and name one in FENCEPOST_FAULT. FENCEPOST_PERIOD is
 * its N:
 *
 *   leaks-descriptors  every Nth launch loses one
 *   leaks-heap         every Nth launch loses 64 KiB
 *   leaks-at-random    one buffer copy or launch in N, at random, loses a descriptor
 *   leaks-in-bursts    one in N loses from 1 to 32 blocks of 64 KiB
 *   has-a-cache        each of the first N launches takes 64 KiB
 *   caches-each-size   so does each that is the first with its global size
 *   flips-a-byte       every Nth unmap, which is how cl-host acquires, changes the last byte
 *   hangs              the Nth launch never returns
 *   spoils-used-ones   a launch is lost if, since a buffer was last made, one was read and then
 *                      written
 *   slows-down         each launch after the Nth takes a millisecond longer
 */
#include "base/random.h"
#include "tests/faults/faults.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { BLOCK_SIZE = 64 << 10, MOST_SIZES = 1 << 20 };

static void *_Atomic volatile lost;
static _Atomic enum { UNUSED, READ, REWRITTEN } use;

static unsigned long period(void) {
    const char *word = getenv("FENCEPOST_PERIOD");
    return word ? strtoul(word, NULL, 10) : 1;
}

static bool is_new_size(size_t size) {
    static atomic_bool seen[MOST_SIZES];
    return !atomic_exchange(&seen[size % MOST_SIZES], true);
}

static void leak_at_random(void) {
    static _Atomic uint64_t calls;
    Random random = {random_mix(period(), calls++)};
    if (!random_one_in(&random, (uint32_t)period()))
        return;
    if (fault_is("leaks-at-random"))
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fault_is("leaks-in-bursts"))
        for (uint32_t blocks = random_between(&random, 1, 32); blocks; blocks--)
            lost = malloc(BLOCK_SIZE);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    leak_at_random();
    return REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, wait_count, waits,
                                     event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
    static _Atomic unsigned long count;
    unsigned long launch = ++count;
    bool is_due = launch % period() == 0;
    leak_at_random();
    if (fault_is("leaks-descriptors") && is_due)
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    if ((fault_is("leaks-heap") && is_due) || (fault_is("has-a-cache") && launch <= period()) ||
        (fault_is("caches-each-size") && is_new_size(*global)))
        lost = malloc(BLOCK_SIZE);
    while (fault_is("hangs") && is_due)
        pause();
    if (fault_is("slows-down") && launch > period())
        usleep(1000);
    if (fault_is("spoils-used-ones") && use == REWRITTEN)
        return REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                        wait_count, waits, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
    use = UNUSED;
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *bytes, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    use = READ;
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, bytes, wait_count, waits,
                                     event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *bytes, cl_uint wait_count,
                            const cl_event *waits, cl_event *event) {
    if (use == READ)
        use = REWRITTEN;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, bytes, wait_count, waits,
                                      event);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem object, void *mapped,
                               cl_uint wait_count, const cl_event *waits, cl_event *event) {
    static _Atomic unsigned long count;
    if (fault_is("flips-a-byte") && ++count % period() == 0) {
        size_t size = 0;
        REAL(clGetMemObjectInfo)(object, CL_MEM_SIZE, sizeof size, &size, NULL);
        ((uint8_t *)mapped)[size - 1] ^= 0x10;
    }
    return REAL(clEnqueueUnmapMemObject)(queue, object, mapped, wait_count, waits, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
