/* The GLX platform. */

//: open_glx
static Display *x_display;
static GLXFBConfig glx_config;

/* Xlib's own handler ends the process. The call that was refused says so too. */
static int note_x_error(Display *display, XErrorEvent *event) {
    fprintf(stderr, "X error %d on %s\n", event->error_code, DisplayString(display));
    return 0;
}

/* It ends with this process. */
static void start_xvfb(void) {
    char number[16], name[16] = ":";
    int ends[2];
    if (pipe(ends) != 0)
        return;
    snprintf(number, sizeof number, "%d", ends[1]);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr))
            execlp("Xvfb", "Xvfb", "-displayfd", number, "-nolisten", "tcp", "-noreset", "-screen",
                   "0", "64x64x24", (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    size_t size = 1;
    while (size < sizeof name - 1 && read(ends[0], &name[size], 1) == 1 && name[size] != '\n')
        size++;
    name[size] = '\0';
    if (size > 1)
        setenv("DISPLAY", name, 1);
}

static bool glx_has(const char *name) {
    return lists_word(glXQueryExtensionsString(x_display, DefaultScreen(x_display)), name);
}

/* The last attribute keeps a context from flushing when it is left. Without it, a race may hide. */
static int *as_glx_allows(int *attributes) {
    for (int *key = attributes; *key; key += *key ? 2 : 0)
        if (*key == GLX_CONTEXT_RELEASE_BEHAVIOR_ARB && !glx_has("GLX_ARB_context_flush_control"))
            *key = 0;
    return attributes;
}

static void open_glx(const char *seen_on, Profile profile) {
    bool es = profile == OPENGL_ES;
    const int version[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, es ? 3 : 4,
                           GLX_CONTEXT_MINOR_VERSION_ARB, es ? 1 : 5, GLX_CONTEXT_PROFILE_MASK_ARB,
            es ? GLX_CONTEXT_ES_PROFILE_BIT_EXT : GLX_CONTEXT_CORE_PROFILE_BIT_ARB, 0};
    const char *wish = getenv("GL_DEVICE") ? getenv("GL_DEVICE") : seen_on;
    int count = 0;
    if (!getenv("DISPLAY") || !*getenv("DISPLAY"))
        start_xvfb();
    /* Otherwise the X server chooses the driver, and Xvfb chooses Mesa. */
    if (!strcasestr(wish, "llvmpipe") && access("/dev/nvidiactl", F_OK) == 0 &&
        (!*wish || strcasestr(wish, "NVIDIA") || strstr(wish, "/PCIe")))
        setenv("__GLX_VENDOR_LIBRARY_NAME", "nvidia", 0);
    load_library("libGL.so.1");
    epoxy_set_resolver_failure_handler(on_missing_function);
    XInitThreads();
    XSetErrorHandler(note_x_error);
    x_display = XOpenDisplay(NULL);
    if (!x_display)
        end_with(CANNOT_RUN, "GLX needs an X server: set DISPLAY to one, or install Xvfb");
    GLXFBConfig *configs = glXChooseFBConfig(x_display, DefaultScreen(x_display),
            (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, 0}, &count);
    if (!configs || !glx_has("GLX_ARB_create_context_profile"))
        end_with(CANNOT_RUN, "the X server or the driver lacks GLX_ARB_create_context_profile");
    glx_config = configs[0];
    XFree(configs);
    GLXContext context = glXCreateContextAttribsARB(x_display, glx_config, NULL, True, version);
    if (!context || !glXMakeContextCurrent(x_display, None, None, context))
        end_with(CANNOT_RUN, "GLX gives no OpenGL %s", es ? "ES 3.1" : "4.5");
    gl_device = note_gl_device();
    glXMakeContextCurrent(x_display, None, None, NULL);
    glXDestroyContext(x_display, context);
    if (!fitness(&gl_device, "GL_DEVICE", seen_on))
        end_with(CANNOT_RUN, "the X server gives %s, which GL_DEVICE does not name",
            gl_device.name);
    printf("OpenGL: %s\n", gl_device.name);
    fflush(stdout);
}
