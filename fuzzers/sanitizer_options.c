/* The sanitizers' defaults for executables that load drivers. */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the runtime names these.
const char *__asan_default_options(void);
const char *__lsan_default_suppressions(void);
const char *__ubsan_default_options(void);

/* libFuzzer always brings UBSan's runtime, whose handlers would turn a fatal signal into status 1.
 */
const char *__ubsan_default_options(void) {
    return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0";
}

/* CUDA maps memory in the gap, and fails to start if it is protected. Up to LLVM 16, the
 * runtime misreads a driver's thread-local block that happens to lie 16 bytes into a page, and the
 * search for leaks then crashes (google/sanitizers, report 1322). */
const char *__asan_default_options(void) {
    return "protect_shadow_gap=0:print_suppressions=0:intercept_tls_get_addr=0";
}

/* Leaks inside drivers are not what these builds look for. */
const char *__lsan_default_suppressions(void) {
    return "leak:_dri.so\nleak:libgallium\nleak:libLLVM\nleak:libclang-cpp\nleak:libpocl\n"
           "leak:libEGL\nleak:libOpenCL\nleak:libcuda\nleak:libnvidia\n";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
