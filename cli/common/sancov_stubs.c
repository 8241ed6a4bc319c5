/* What a driver that was built with -fsanitize=fuzzer-no-link calls, doing nothing. The command has
 * no libFuzzer, and without these `replay --in-process` could not load such a driver. They are
 * weak, since a sanitizer's runtime has them too. */
#include <stdint.h>

static void ignore(void) {
}

#define IGNORED(name) void __sanitizer_cov_##name(void) __attribute__((weak, alias("ignore")))

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler names these.
IGNORED(8bit_counters_init);
IGNORED(pcs_init);
IGNORED(trace_pc_indir);
IGNORED(trace_switch);
IGNORED(trace_cmp1);
IGNORED(trace_cmp2);
IGNORED(trace_cmp4);
IGNORED(trace_cmp8);
IGNORED(trace_const_cmp1);
IGNORED(trace_const_cmp2);
IGNORED(trace_const_cmp4);
IGNORED(trace_const_cmp8);

__attribute__((weak)) _Thread_local uintptr_t __sancov_lowest_stack;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
