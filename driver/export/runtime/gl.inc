/* OpenGL, on any platform. */

//: note_gl_device
typedef enum { OPENGL_CORE, OPENGL_ES } Profile; /* 4.5 and 3.1 */

static void (*on_missing_function(const char *name))(void) {
    end_with(CANNOT_RUN, "the driver has no %s", name);
}

/* Of the current context. */
static Device note_gl_device(void) {
    Device device = {.is_software = false};
    snprintf(device.name, sizeof device.name, "%s", (const char *)glGetString(GL_RENDERER));
    device.is_software = strstr(device.name, "llvmpipe") || strstr(device.name, "softpipe");
    if (epoxy_has_gl_extension("GL_EXT_memory_object")) {
        glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, device.uuid);
        glGetUnsignedBytevEXT(GL_DRIVER_UUID_EXT, device.driver_uuid);
    }
    return device;
}

//: GL_REPORTS
#define GL_REPORTS(target, level, name, wanted)                                                    \
    do {                                                                                           \
        GLint value = 0;                                                                           \
        glGetTexLevelParameteriv(target, level, name, &value);                                     \
        if (value != (wanted))                                                                     \
            call_failed(__LINE__, "glGetTexLevelParameteriv", "it gives a wrong " #name);          \
    } while (0)

//: NO_GL_ERROR
#define NO_GL_ERROR() check_status((int)glGetError(), __LINE__, "glGetError, for the calls before")

//: GL
#define GL(call) (call, check_status((int)glGetError(), __LINE__, #call))

//: is_signalled
static bool is_signalled(GLenum result) {
    return result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED;
}

//: check_compiled
static void check_compiled(GLuint shader) {
    char log[4096] = "";
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        return;
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    call_failed(__LINE__, "glCompileShader", log);
}

//: check_linked
static void check_linked(GLuint program) {
    char log[4096] = "";
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return;
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    call_failed(__LINE__, "glLinkProgram", log);
}

//: measure_slow_draw
/* A stall in GL is a slow draw into a texture of its own. It adds no order to the program. */
enum { MOST_ROUNDS = 1 << 22 };
static double rounds_per_second;

static double time_slow_draw(GLuint rounds) {
    double least = 1e9;
    for (int i = 0; i < 3; i++) {
        uint8_t texel[4];
        double start = seconds_now();
        glUniform4ui(2, 0, rounds, 0, 0);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texel);
        double seconds = seconds_now() - start;
        least = seconds < least ? seconds : least;
    }
    return least;
}

/* This also makes the driver finish compiling the program. */
static void measure_slow_draw(GLuint program) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 64, 64);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glViewport(0, 0, 64, 64);
    glUseProgram(program);
    double overhead = time_slow_draw(1);
    for (GLuint rounds = 64; rounds_per_second == 0; rounds *= 2) {
        double seconds = time_slow_draw(rounds) - overhead;
        if (seconds >= 0.002 || rounds == MOST_ROUNDS)
            rounds_per_second = rounds / (seconds < 0.002 ? 0.002 : seconds);
    }
    glDeleteTextures(1, &texture);
}

//: rounds_for_microseconds
static GLuint rounds_for_microseconds(unsigned microseconds) {
    double rounds = microseconds * 1e-6 * rounds_per_second;
    return rounds < MOST_ROUNDS ? (GLuint)rounds : MOST_ROUNDS;
}
