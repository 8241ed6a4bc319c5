/* The harness of a short file that uses one API. Its main function is written by short_form.c. */

//: NEED
#define NEED(thing) ((thing) ? (void)0 : END(77, "CANNOT RUN: %s failed\n", #thing))

//: end_with
enum { BUG_SHOWS = 1, CANNOT_RUN = 77 };
#define end_with(code, format, ...)                                                                \
    END(code, "%s: " format "\n", code == BUG_SHOWS ? "FAIL" : "CANNOT RUN", ##__VA_ARGS__)

//: call_failed
#define call_failed(line, call, why) END(1, "FAIL: %s: %s\n", call, why)

//: CHECK
#define CHECK(thing) ((thing) ? (void)0 : END(1, "FAIL: %s failed\n", #thing))

//: this_run
static unsigned long long this_run;

//: status
static int status;

//: CL
#define CL(call) ((status = (call)) ? END(1, "FAIL: %s gave %d\n", #call, status) : (void)0)

//: CL_NEW
#define CL_NEW(call) ((call) && !status ? (void)0 : END(1, "FAIL: %s gave %d\n", #call, status))

//: REFUSES
#define REFUSES(error, call)                                                                       \
    if ((status = (call)) != error) END(1, "FAIL: %s: expected %s, got %d\n", #call, #error, status)

//: CL_NEW_REFUSES
#define CL_NEW_REFUSES(error, call)                                                                \
    if ((call), status != error) END(1, "FAIL: %s: expected %s, got %d\n", #call, #error, status)

//: cl_device
static cl_device_id cl_device;

//: GL
#define GL(call) if ((call), (status = glGetError())) END(1, "FAIL: %s gave %#x\n", #call, status)

//: NO_GL_ERROR
#define NO_GL_ERROR() if ((status = glGetError())) END(1, "FAIL: glGetError gave %#x\n", status)

//: EGL
#define EGL(call) ((call) ? (void)0 : END(1, "FAIL: %s gave %#x\n", #call, eglGetError()))

//: egl_has
#define egl_has epoxy_has_egl_extension

//: eglCreateImage eglWaitSync

//: on_missing_function
static void (*on_missing_function(const char *name))(void) {
    END(77, "CANNOT RUN: the driver has no %s\n", name);
}

//: on_signal
static void on_signal(int number) {
    END(1, "FAIL: it %s (signal %d)\n", number == SIGALRM ? "hangs" : "crashed", number);
}
