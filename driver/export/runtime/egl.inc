/* The EGL platforms. GBM's is in gbm.inc. */

//: EGL
#define EGL(condition) ((condition) ? (void)0 : check_egl(__LINE__, #condition))

static void check_egl(int line, const char *call) {
    check_status(eglGetError(), line, call);
}

//: egl_display
static EGLDisplay egl_display;

//: egl_has
static bool egl_has(EGLDisplay display, const char *name) {
    return lists_word(eglQueryString(display, EGL_EXTENSIONS), name);
}

//: require_egl
static void require_egl(const char *name) {
    if (!egl_has(egl_display, name))
        end_with(CANNOT_RUN, "EGL has no %s", name);
}

//: as_egl_allows
/* The last attribute keeps a context from flushing when it is left. Without it, a race may hide. */
static EGLint *as_egl_allows(EGLint *attributes) {
    for (EGLint *key = attributes; *key != EGL_NONE; key += *key == EGL_NONE ? 0 : 2)
        if (*key == EGL_CONTEXT_RELEASE_BEHAVIOR_KHR &&
            !egl_has(egl_display, "EGL_KHR_context_flush_control"))
            *key = EGL_NONE;
    return attributes;
}

//: eglCreateImage eglWaitSync
/* EGL 1.4 has these two as extensions with other types, so libepoxy does not fall back to them. */
static EGLImage create_image_in_egl_14(EGLDisplay display, EGLContext context, EGLenum target,
                                       EGLClientBuffer buffer, const EGLAttrib *attributes) {
    EGLint narrow[64];
    size_t count = 0;
    for (; attributes && (count % 2 || attributes[count] != EGL_NONE); count++)
        narrow[count] = (EGLint)attributes[count];
    narrow[count] = EGL_NONE;
    return eglCreateImageKHR(display, context, target, buffer, narrow);
}

static EGLBoolean wait_sync_in_egl_14(EGLDisplay display, EGLSync sync, EGLint flags) {
    return (EGLBoolean)eglWaitSyncKHR(display, sync, flags);
}

#define ADOPT_EGL_14() (eglCreateImage = create_image_in_egl_14, eglWaitSync = wait_sync_in_egl_14)

//: choose_egl_display
static void load_egl(const char *platform, Profile profile) {
    load_library("libEGL.so.1");
    if (profile == OPENGL_ES)
        load_library("libGLESv2.so.2");
    epoxy_set_resolver_failure_handler(on_missing_function);
    if (!egl_has(EGL_NO_DISPLAY, platform))
        end_with(CANNOT_RUN, "EGL has no driver with %s", platform);
}

/* Returns the index of the one that it has chosen. */
static int choose_egl_display(EGLenum platform, void **natives, int count, const char *seen_on,
                              Profile profile) {
    bool es = profile == OPENGL_ES;
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, es ? 3 : 4, EGL_CONTEXT_MINOR_VERSION,
                              es ? 1 : 5, EGL_NONE};
    Device chosen = gl_device;
    int best = 0, index = 0;
    for (int i = 0; i < count; i++) {
        EGLDisplay display = eglGetPlatformDisplayEXT(platform, natives[i], NULL);
        if (!eglInitialize(display, NULL, NULL) ||
            !eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
            continue;
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, version);
        if (!context || !eglMakeCurrent(display, NULL, NULL, context))
            continue;
        Device device = note_gl_device();
        eglMakeCurrent(display, NULL, NULL, NULL);
        eglDestroyContext(display, context);
        int fit = fitness(&device, "GL_DEVICE", seen_on);
        if (fit > best)
            best = fit, index = i, chosen = device, egl_display = display;
    }
    if (!best)
        end_with(CANNOT_RUN, "no EGL device has OpenGL %s, or GL_DEVICE names none that has",
                 es ? "ES 3.1" : "4.5");
#ifdef ADOPT_EGL_14
    if (epoxy_egl_version(egl_display) < 15)
        ADOPT_EGL_14();
#endif
    gl_device = chosen;
    printf("OpenGL: %s\n", gl_device.name);
    fflush(stdout);
    return index;
}

//: open_egl_device
static void open_egl_device(const char *seen_on, Profile profile) {
    EGLDeviceEXT devices[32];
    EGLint count = 0;
    load_egl("EGL_EXT_platform_device", profile);
    eglQueryDevicesEXT(32, devices, &count);
    choose_egl_display(EGL_PLATFORM_DEVICE_EXT, devices, count, seen_on, profile);
}

//: open_egl_surfaceless
static void open_egl_surfaceless(const char *seen_on, Profile profile) {
    load_egl("EGL_MESA_platform_surfaceless", profile);
    choose_egl_display(EGL_PLATFORM_SURFACELESS_MESA, (void *[]){NULL}, 1, seen_on, profile);
}
