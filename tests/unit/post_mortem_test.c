/* What is left of a worker: its earlier programs, its journal, and the kernel's words. */
#include "base/file.h"
#include "base/sanitizers.h"
#include "runner/ipc/journal.h"
#include "runner/supervisor/kernel_log.h"
#include "tests/unit/support.h"

#include <sanitizer/allocator_interface.h>
#include <stdio.h>
#include <unistd.h>

static void expect_latest(size_t size, size_t added, size_t kept) {
    RecentPrograms *past = memory_zeroed(1, sizeof *past);
    char *bytes = memory_uninitialized(size);
    for (size_t i = 0; i < added; i++) {
        fill_randomly(&(Random){i}, (uint8_t *)bytes, size);
        recent_programs_add(past, bytes, size);
    }
    assert_int_equal(recent_programs_count(past), kept);
    for (size_t i = 0; i < kept; i++) {
        Text text = {0};
        size_t number = added - kept + i;
        fill_randomly(&(Random){number}, (uint8_t *)bytes, size);
        recent_programs_get(past, i, &text);
        assert_int_equal(text.size, size);
        assert_memory_equal(text.bytes, bytes, size);
        text_free(&text);
    }
    free(bytes);
    free(past);
}

static void the_past_keeps_the_latest_within_both_bounds(void **state __attribute__((unused))) {
    expect_latest(100, 5, 5);
    expect_latest(100, RECENT_PROGRAMS + 44, RECENT_PROGRAMS);
    expect_latest(RECENT_TEXT_SIZE / 4 + 1, 6, 3);
}

static void expect_programs(const char *path, size_t count, const Program *each) {
    Names programs = journal_read(path);
    char *text = text_of(each);
    assert_int_equal(programs.count, count);
    for (size_t i = 0; i < programs.count; i++)
        assert_string_equal(programs.items[i], text);
    free(text);
    names_free(&programs);
}

static void a_journal_gives_its_last_program_or_nothing(void **state __attribute__((unused))) {
    SharedState *ipc = memory_zeroed(1, sizeof *ipc);
    Program program = legal_program("buffer end 8\ngl0 fill end\n");
    char *path = ipc->campaign.journal;
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/journal-XXXXXX", folder ? folder : P_tmpdir);
    close(mkstemp(path));
    expect_programs(path, 0, &program);
    Program longer = legal_program("buffer end 8\ngl0 fill end\ngl0 check end\n");
    const Program *const turns[] = {&longer, &program};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        shared_put_program(ipc, turns[i]);
        assert_true(journal_write(ipc, NULL));
        expect_programs(path, 1, turns[i]);
    }
    /* An earlier release had several in flight. */
    memcpy(ipc->program_text + ipc->program_size, ipc->program_text, ipc->program_size);
    ipc->program_size *= 2;
    assert_true(journal_write(ipc, NULL));
    expect_programs(path, 2, &program);
    program_free(&longer);
    Text torn = {0};
    assert_true(file_read(path, MAX_TEXT_SIZE, &torn, NULL));
    strstr(torn.bytes, "buffer")[0] = 'B';
    assert_true(file_write(path, torn.bytes, NULL));
    expect_programs(path, 0, &program);
    assert_int_equal(truncate(path, 60), 0);
    expect_programs(path, 0, &program);
    unlink(path);
    text_free(&torn);
    program_free(&program);
    free(ipc);
}

#if WITH_ADDRESS_SANITIZER
static const SharedState *watched;
static size_t allocations, without_program;

static void note_malloc(const volatile void *block __attribute__((unused)),
                        size_t size __attribute__((unused))) {
    allocations += watched != NULL;
    without_program += watched && !watched->program_size;
}

static void note_free(const volatile void *block) {
    note_malloc(block, 0);
}

static void a_worker_that_is_stopped_in_malloc_has_a_program(void **state __attribute__((unused))) {
    SharedState *ipc = memory_zeroed(1, sizeof *ipc);
    Program program = legal_program("buffer b 8\ngl0 fill b\n");
    assert_true(__sanitizer_install_malloc_and_free_hooks(note_malloc, note_free));
    shared_put_program(ipc, &program);
    watched = ipc;
    shared_put_program(ipc, &program);
    watched = NULL;
    assert_true(allocations > 0);
    assert_int_equal(without_program, 0);
    assert_true(ipc->program_size > 0);
    assert_int_equal(recent_programs_count(&ipc->recent), 1);
    program_free(&program);
    free(ipc);
}
#else
static void a_worker_that_is_stopped_in_malloc_has_a_program(void **state __attribute__((unused))) {
    print_message("# SKIP only AddressSanitizer's build can watch malloc\n");
    skip();
}
#endif

static void only_a_gpus_trouble_is_taken_from_the_kernel(void **state __attribute__((unused))) {
    static const char *const taken[] = {
        "NVRM: Xid (PCI:0000:01:00): 79, pid=1, GPU has fallen off the bus.",
        "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!",
        "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=5",
        "amdgpu 0000:03:00.0: amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:3)",
        "i915 0000:00:02.0: [drm] GPU HANG: ecode 12:1:85dffffb, in fencepost-worke [9]",
        "i915 0000:00:02.0: [drm] Resetting rcs0 for preemption time out",
        "xe 0000:03:00.0: [drm] GT0: Engine reset: engine_class=rcs"};
    static const char *const passed_over[] = {
        "usb 1-1: reset high-speed USB device number 2 using xhci_hcd",
        "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  580.178.04",
        "[drm] Initialized i915 1.6.0 for 0000:00:02.0 on minor 0",
        "amdgpu 0000:03:00.0: amdgpu: using the default mode",
        "fencepost-worke[9]: segfault at 0 ip 00007f sp 00007f error 4 in libnvidia-eglcore.so"};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        EXPECT(kernel_log_is_about_gpu(taken[i]), "missed: %s", taken[i]);
    for (size_t i = 0; i < COUNT_OF(passed_over); i++)
        EXPECT(!kernel_log_is_about_gpu(passed_over[i]), "taken: %s", passed_over[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_past_keeps_the_latest_within_both_bounds),
        cmocka_unit_test(a_journal_gives_its_last_program_or_nothing),
        cmocka_unit_test(a_worker_that_is_stopped_in_malloc_has_a_program),
        cmocka_unit_test(only_a_gpus_trouble_is_taken_from_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
