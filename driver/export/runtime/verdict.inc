/* How an exported file starts and ends. See ../runtime.h for the form of these files. */

//: end_with
enum { BUG_ABSENT = 0, BUG_SHOWS = 1, BAD_USAGE = 2, CANNOT_RUN = 77 };

static unsigned long long this_run;
static bool is_supported; /* all has been set up once, so an error is no mere lack of a feature */
static const char *refused_call; /* whose error is the bug even before that; or "exit" */

/* Drivers' exit handlers are left out, since some of them hang. */
__attribute__((noreturn, format(printf, 2, 3))) static void end_with(int status, const char *format,
                                                                     ...) {
    va_list list;
    va_start(list, format);
    if (status == BUG_SHOWS)
        printf("FAIL in run %llu: ", this_run + 1);
    else
        printf(status == BUG_ABSENT ? "PASS: " : status == BAD_USAGE ? "usage: " : "CANNOT RUN: ");
    vprintf(format, list);
    va_end(list);
    putchar('\n');
    fflush(stdout);
    _exit(status);
}

//: seconds_now
static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

//: salt mix
static uint64_t salt; /* on which the data of this run depends */

static uint64_t mix(uint64_t seed, uint64_t value) {
    value += seed * 0xd6e8feb86659fd93U + 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

//: begin
typedef struct {
    unsigned long long runs;
    unsigned seconds, seconds_for_each; /* 0 for no limit */
} Limits;

static Limits limits;

static void on_fatal_signal(int number) {
    void *frames[64];
    const char *words = number == SIGALRM ? "FAIL: it hangs\n" : "FAIL: it crashed\n";
    if (write(STDOUT_FILENO, words, strlen(words)) > 0)
        backtrace_symbols_fd(frames, backtrace(frames, 64), STDOUT_FILENO);
    _exit(BUG_SHOWS);
}

static void on_exit_call(void) {
    bool is_bug = is_supported || (refused_call && !strcmp(refused_call, "exit"));
    end_with(is_bug ? BUG_SHOWS : CANNOT_RUN, "the driver called exit");
}

/* This is done for each run, because some drivers replace the handlers. */
static void watch_for(unsigned seconds) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM};
    static char spare[1 << 18]; /* for when the stack has overflowed */
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
    alarm(limits.seconds_for_each ? seconds : 0);
}

static unsigned long long number_argument(char **argv, int index, unsigned long long least) {
    char *end = NULL;
    unsigned long long number = strtoull(argv[index], &end, 10);
    if (index > 2 || *argv[index] < '0' || *argv[index] > '9' || *end || number < least)
        end_with(BAD_USAGE, "%s [RUNS [SECONDS FOR EACH, OR 0 FOR NO LIMIT]]", argv[0]);
    return number;
}

static void begin(int argc, char **argv, Limits usual) {
    void *frame = NULL;
    limits = argc > 1 ? (Limits){number_argument(argv, 1, 1), 0, usual.seconds_for_each} : usual;
    if (argc > 2)
        limits.seconds_for_each = (unsigned)number_argument(argv, argc - 1, 0);
    backtrace(&frame, 1); /* loads what it needs, which a signal handler cannot */
    atexit(on_exit_call);
    watch_for(limits.seconds_for_each + 120); /* for compiling kernels */
}

/* Every other run has new data, so that what one leaves behind cannot pass in the next. */
static bool begin_run(uint64_t first_salt) {
    static double start;
    start = this_run == 1 ? seconds_now() : start;
    salt = this_run % 2 ? mix(first_salt, this_run) : first_salt;
    watch_for(limits.seconds_for_each);
    return this_run < limits.runs &&
           (this_run < 2 || !limits.seconds || seconds_now() - start < limits.seconds);
}

//: allocate
static uint8_t *allocate(size_t size) {
    uint8_t *bytes = malloc(size);
    if (!bytes)
        end_with(CANNOT_RUN, "out of memory");
    return bytes;
}

//: call_failed
__attribute__((noreturn)) static void call_failed(int line, const char *call, const char *error) {
    bool is_gl_poll = refused_call && !strncmp(refused_call, "gl", 2) && strstr(call, "glGetError");
    bool is_known = is_gl_poll || (refused_call && strstr(call, refused_call));
    bool is_bug = is_known || (is_supported && !strstr(error, "ERROR_NOT_SUPPORTED"));
    end_with(is_bug ? BUG_SHOWS : CANNOT_RUN, "line %d: %s: %s", line, call, error);
}

//: CHECK
#define CHECK(condition) ((condition) ? (void)0 : call_failed(__LINE__, #condition, "it failed"))

//: check_status
static void check_status(int status, int line, const char *call) {
    char error[32];
    if (!status)
        return;
    snprintf(error, sizeof error, status > 0 ? "error %#x" : "error %d", status);
    call_failed(line, call, error);
}

//: STATUS
#define STATUS(call) check_status(call, __LINE__, #call)

//: check_refusal
static void check_refusal(int status, int required, const char *name, int line, const char *call) {
    if (status != required)
        end_with(BUG_SHOWS, "line %d: %s is invalid and must give %s (%d), but gave %d", line, call,
                 name, required, status);
}

//: REFUSES
#define REFUSES(error, call) check_refusal((int)(call), error, #error, __LINE__, #call)

//: load_library
static void load_library(const char *name) {
    if (!dlopen(name, RTLD_NOW | RTLD_GLOBAL))
        end_with(CANNOT_RUN, "%s is not installed", name);
}

//: lists_word
static bool lists_word(const char *list, const char *word) {
    size_t size = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += size)
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return true;
    return false;
}

//: Device fitness gl_device
typedef struct {
    char name[256];
    uint8_t uuid[16], driver_uuid[16];
    bool is_software;
} Device;

static Device gl_device;

/* The variable can name a part of a device's name. Without it, the best device is GL's, then the
 * one where the bug was seen, and then one of GL's kind, which is hardware at first. 0: unfit. */
static int fitness(const Device *device, const char *variable, const char *seen_on) {
    static const uint8_t none[sizeof device->uuid];
    const char *wish = getenv(variable);
    if (wish && !strcasestr(device->name, wish))
        return 0;
    bool is_gl = memcmp(device->uuid, none, sizeof none) &&
                 !memcmp(device->uuid, gl_device.uuid, sizeof none);
    return 1 + 4 * is_gl + 2 * (*seen_on && strcasestr(device->name, seen_on)) +
           (device->is_software == gl_device.is_software);
}
