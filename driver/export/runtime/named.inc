/* The checks of plain.inc, for a file that names the errors which its bug has given.
 * error_names.c puts those in place of ERROR_NAMES. */

//: status
static int status;

//: FAIL
#define FAIL(words, ...) END(1, "FAIL: " words "%s\n", __VA_ARGS__,                                \
    ERROR_NAMES)

//: CL
#define CL(call) ((status = (call)) ? FAIL("%s gave %d", #call, status) : (void)0)

//: CL_NEW
#define CL_NEW(call) ((call) && !status ? (void)0 : FAIL("%s gave %d", #call, status))

//: REFUSES
#define REFUSES(error, call)                                                                       \
    if ((status = (call)) != error) FAIL("%s: expected %s, got %d", #call, #error, status)

//: CL_NEW_REFUSES
#define CL_NEW_REFUSES(error, call)                                                                \
    if ((call), status != error) FAIL("%s: expected %s, got %d", #call, #error, status)

//: GL
#define GL(call) if ((call), (status = glGetError())) FAIL("%s gave %#x", #call, status)

//: NO_GL_ERROR
#define NO_GL_ERROR() if ((status = glGetError())) FAIL("glGetError gave %#x", status)

//: EGL
#define EGL(call) ((call) ? (void)0 : (status = eglGetError(), FAIL("%s gave %#x", #call, status)))
