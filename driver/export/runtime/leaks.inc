/* For a program that measures its leaks. */

//: references
static long long references; /* to this run's OpenCL contexts and queues, at its end */

//: count_references
static void count_references(cl_context its_context, cl_command_queue its_queue) {
    cl_uint counts[2] = {0};
    clGetContextInfo(its_context, CL_CONTEXT_REFERENCE_COUNT, sizeof(cl_uint), &counts[0], NULL);
    clGetCommandQueueInfo(its_queue, CL_QUEUE_REFERENCE_COUNT, sizeof(cl_uint), &counts[1], NULL);
    references += counts[0] + counts[1];
}

//: check_for_leaks
enum { DESCRIPTORS, REFERENCES, HEAP, MAPPINGS, DEVICE_MEMORY, RESOURCES };

static void take_census(long long held[RESOURCES]) {
    held[DEVICE_MEMORY] = gpu_memory_held();
    struct mallinfo2 heap = mallinfo2();
    char pages[64] = "";
    glob_t found = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    held[DESCRIPTORS] = (long long)found.gl_pathc;
    globfree(&found);
    held[REFERENCES] = references;
    held[HEAP] = (long long)(heap.uordblks + heap.hblkhd);
    FILE *file = fopen("/proc/self/statm", "r");
    held[MAPPINGS] = file && fgets(pages, sizeof pages, file) ? atoll(pages) * getpagesize() : 0;
    if (file)
        fclose(file);
}

static bool is_steady(const double rates[3]) {
    for (int i = 0; i < 9; i++)
        if (rates[i / 3] < 0.75 * rates[i % 3])
            return false;
    return true;
}

/* A leak grows at a steady rate in windows of 8, 16, 32 and more runs. A cache's rate falls. */
static void check_for_leaks(void) {
    static const char *const names[RESOURCES] = {"descriptors", "OpenCL references",
                                                 "bytes of heap", "bytes of mappings",
                                                 "bytes of device memory"};
    static const double least[RESOURCES] = {0.5, 0.5, 16, 2048, 2048};
    static const double above_noise[RESOURCES] = {0, 0, 48 << 10, 0, 0};
    static const double most[RESOURCES] = {64, 1e9, 64 << 20, 64 << 20, 256 << 20};
    static long long before[RESOURCES];
    static double rates[RESOURCES][3];
    static bool levelled[RESOURCES];
    static unsigned long long windows, window = 4, end = 2;
    long long after[RESOURCES];
    if (this_run == end) {
        take_census(after);
        for (int i = 0; i < RESOURCES && windows; i++) {
            double growth = (double)(after[i] - before[i]);
            double rate = rates[i][windows % 3] = growth / (double)window;
            levelled[i] |= rate < least[i];
            bool is_clear = window >= 512 && growth >= above_noise[i];
            if (!levelled[i] && is_steady(rates[i]) && (is_clear || growth >= most[i]))
                end_with(BUG_SHOWS, "it leaks %.1f %s in each run", rate, names[i]);
        }
        memcpy(before, after, sizeof before);
        windows++;
        window *= 2;
        end += window;
    }
    references = 0;
}
