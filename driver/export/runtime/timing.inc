/* Stalls and threads, as in driver/backend/stall_gates.c and driver/exec/threads.c. */

//: start_thread
static void start_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        end_with(CANNOT_RUN, "no thread can be started");
}

//: Gate
/* A gate holds a queue back for a while, so that a command which fails to wait for that queue is
 * sure to run first. It adds no order to the program. One thread opens the gates in turn. */
typedef struct Gate {
    double length, deadline;
    bool is_closed;
    void (*open)(void *);
    void *argument;
    struct Gate *next;
} Gate;

static pthread_mutex_t gates_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t gates_changed = PTHREAD_COND_INITIALIZER;
static Gate *closed_gates;

static void *open_gates(void *unused) {
    for (pthread_mutex_lock(&gates_lock);; pthread_cond_broadcast(&gates_changed)) {
        while (!closed_gates)
            pthread_cond_wait(&gates_changed, &gates_lock);
        Gate *gate = closed_gates;
        double left = gate->deadline - seconds_now();
        pthread_mutex_unlock(&gates_lock);
        if (left > 0)
            usleep((useconds_t)(left * 1e6) + 1);
        else if (gate->open)
            gate->open(gate->argument);
        pthread_mutex_lock(&gates_lock);
        gate->is_closed = left > 0;
        closed_gates = left > 0 ? gate : gate->next;
    }
    return unused;
}

static void close_gate(Gate *gate, unsigned microseconds, void (*open)(void *), void *argument) {
    static bool has_thread;
    double length = microseconds * 1e-6;
    pthread_mutex_lock(&gates_lock);
    if (!has_thread)
        start_thread(open_gates, NULL);
    has_thread = true;
    *gate = (Gate){length, seconds_now() + length, true, open, argument, NULL};
    Gate **last = &closed_gates;
    while (*last)
        last = &(*last)->next;
    *last = gate;
    pthread_cond_broadcast(&gates_changed);
    pthread_mutex_unlock(&gates_lock);
}

static void await_all_gates(void) {
    pthread_mutex_lock(&gates_lock);
    while (closed_gates)
        pthread_cond_wait(&gates_changed, &gates_lock);
    pthread_mutex_unlock(&gates_lock);
}

//: restart_gate
/* So that a slow host does not use the time up before it has issued the command that must wait. */
static void restart_gate(Gate *gate) {
    pthread_mutex_lock(&gates_lock);
    gate->deadline = seconds_now() + gate->length;
    pthread_mutex_unlock(&gates_lock);
}

//: await_gate
static void await_gate(void *gate) {
    pthread_mutex_lock(&gates_lock);
    while (((Gate *)gate)->is_closed)
        pthread_cond_wait(&gates_changed, &gates_lock);
    pthread_mutex_unlock(&gates_lock);
}

//: run_on_threads thread_reached
typedef void Steps(void);

static _Atomic unsigned thread_reached[4]; /* how far each has got in the order of all the steps */
static _Atomic unsigned threads_ready;
static unsigned thread_count;
static pthread_barrier_t threads_meet;

/* Waking from a sleep is slow, and would keep the threads from being in the driver together. */
static void await_count(_Atomic unsigned *count, unsigned wanted) {
    for (unsigned tries = 0; *count < wanted; tries++)
        tries < 2000 ? sched_yield() : usleep(50);
}

static void take_part(Steps *steps) {
    pthread_barrier_wait(&threads_meet);
    threads_ready++;
    await_count(&threads_ready, thread_count);
    steps();
    pthread_barrier_wait(&threads_meet);
}

static void *serve_runs(void *steps) {
    for (;;)
        take_part(*(Steps **)steps);
    return NULL;
}

/* The first is this thread. The others last from run to run. */
static void run_on_threads(Steps *const *steps, size_t count) {
    threads_ready = 0;
    for (size_t i = 0; i < count; i++)
        thread_reached[i] = 0;
    if (!thread_count) {
        for (size_t i = 0; i < count; i++)
            thread_count += steps[i] != NULL;
        pthread_barrier_init(&threads_meet, NULL, thread_count);
        for (size_t i = 1; i < count; i++)
            if (steps[i])
                start_thread(serve_runs, (void *)&steps[i]);
    }
    take_part(steps[0]);
}

//: await_thread
static void await_thread(size_t thread, unsigned place) {
    await_count(&thread_reached[thread], place);
}

//: poll_fence
static void poll_fence(int descriptor) {
    struct pollfd fence = {descriptor, POLLIN, 0};
    CHECK(TEMP_FAILURE_RETRY(poll(&fence, 1, -1)) == 1 && fence.revents & POLLIN);
}

//: limit_memory
static unsigned long long memory_limit; /* in MiB */

static void check_memory(void) {
    unsigned long long held = 0, more = 0;
    char line[256];
    FILE *report = fopen("/proc/self/status", "re");
    while (report && fgets(line, sizeof line, report))
        if (sscanf(line, "RssAnon: %llu", &more) == 1 ||
            sscanf(line, "RssShmem: %llu", &more) == 1 ||
            sscanf(line, "VmSwap: %llu", &more) == 1)
            held += more;
    if (report)
        fclose(report);
    if (held >> 10 > memory_limit)
        end_with(BUG_SHOWS, "the process holds more than %llu MiB", memory_limit);
}

static void *watch_memory(void *unused) {
    for (;; usleep(5000))
        check_memory();
    return unused;
}

static void limit_memory(unsigned long long mebibytes) {
    memory_limit = mebibytes;
    start_thread(watch_memory, NULL);
}
