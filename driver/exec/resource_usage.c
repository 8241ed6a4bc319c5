#include "driver/exec/resource_usage.h"

#include "base/file.h"
#include "base/sanitizers.h"
#include "driver/exec/gpu_memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t mapped_bytes(void) {
    enum { MOST_BYTES = 256 };
    Text text = {0};
    file_read("/proc/self/statm", MOST_BYTES, &text, NULL);
    int64_t pages = strtoll(text_string(&text), NULL, 10);
    text_free(&text);
    return pages * sysconf(_SC_PAGESIZE);
}

/* A GPU that nobody keeps awake takes a second or two to answer, and a machine may have many. */
static int64_t device_bytes(Breadcrumb *breadcrumb) {
    enum { WAKING_SECONDS = 60 };
    breadcrumb->allowance += WAKING_SECONDS;
    int64_t bytes = gpu_memory_held();
    breadcrumb->progress++;
    breadcrumb->allowance -= WAKING_SECONDS;
    return bytes;
}

ResourceUsage resource_usage_take(const Device *device) {
    /* The GPU's figure comes first, since asking for it may load a library. */
    int64_t on_device = device_bytes(device->dispatch->breadcrumb);
    struct mallinfo2 heap = mallinfo2();
    ResourceUsage usage = {{[RESOURCE_DESCRIPTORS] = (int64_t)file_count_open(),
                            [RESOURCE_REFERENCES] = device->references,
                            [RESOURCE_HEAP] = (int64_t)(heap.uordblks + heap.hblkhd),
                            [RESOURCE_MAPPINGS] = mapped_bytes(),
                            [RESOURCE_DEVICE_MEMORY] = on_device}};
#if WITH_ADDRESS_SANITIZER
    /* AddressSanitizer keeps what has been freed. */
    usage.held[RESOURCE_HEAP] = usage.held[RESOURCE_MAPPINGS] = 0;
#endif
    return usage;
}
