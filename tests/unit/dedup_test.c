/* Which findings are one bug. */
#include "finding/dedup.h"
#include "finding/suspects.h"
#include "tests/unit/support.h"
#include "triage/blame.h"

#define WAIT "mismatch:glWaitSync:race"
#define FINISH "mismatch:glFinish:race"
#define COPY "mismatch:glCopyBufferSubData"
#define FILL "mismatch:glBufferSubData"

static Finding one, other;

static void set(Finding *finding, const char *signature, const char *facts) {
    string_copy_plain(finding->signature, sizeof finding->signature, signature);
    string_copy_plain(finding->facts, sizeof finding->facts, facts);
}

static void pairs_are_one_bug_or_two(void **state) {
    (void)state;
    static const struct {
        const char *signature, *facts, *other_signature, *other_facts;
        bool same;
    } pairs[] = {
        {COPY ":stale", "", COPY ":bystander", "", true},
        {COPY ":misread", "", COPY ":garbage", "", true},
        {COPY ":stale", "", FILL ":stale", "", false},
        {"mismatch:glTexSubImage1D:stale", "", "mismatch:glTexSubImage3D:garbage", "", true},
        {COPY ":stale", "", "error:glCopyBufferSubData:GL_INVALID_VALUE", "", false},
        {"mismatch:glFinish:stale", "", FINISH, "", false},
        {WAIT, "", FINISH, "", false},
        {"crash:glFlush:SIGBUS", "", "crash:glFlush:SIGSEGV", "", true},
        {"crash:glFlush:SIGABRT", "", "crash:glFlush:SIGSEGV", "", false},
        {"crash:driver-thread:SIGSEGV", " suspect=crash:glFlush:SIGSEGV", "crash:glFlush:SIGSEGV",
         "", true},
        {WAIT, " suspect=" COPY ":data suspect=" FINISH, FINISH, "", true},
        {WAIT, " suspect=" COPY ":data", COPY ":stale", "", true},
        {WAIT, " suspect=" COPY ":data", "mismatch:glCopyBuffer:stale", "", false},
        {WAIT, " suspect=" COPY ":data", FINISH, " suspect=" COPY ":data", true},
        {WAIT, " suspect=" COPY ":data", FINISH, " suspect=" FILL ":data suspect=" COPY ":data",
         false},
        {"", "", "no colons", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        set(&one, pairs[i].signature, pairs[i].facts);
        set(&other, pairs[i].other_signature, pairs[i].other_facts);
        EXPECT(finding_same_bug(&one, &other) == pairs[i].same &&
                   finding_same_bug(&other, &one) == pairs[i].same,
               "pair %zu: %s and %s", i, one.signature, other.signature);
    }
}

static void a_minimizer_is_not_led_to_a_mere_suspect(void **state) {
    (void)state;
    set(&one, WAIT, " suspect=" COPY ":data");
    set(&other, COPY ":stale", " serial=yes");
    assert_false(finding_could_be(&other, &one));
    assert_true(finding_could_be(&one, &other));
}

static void clearing_suspects_keeps_the_other_facts(void **state) {
    (void)state;
    set(&one, WAIT, " serial=no suspect=" COPY ":data suspect=" FINISH " profile=es");
    assert_false(finding_is_certain(&one));
    suspects_clear(&one);
    assert_true(finding_is_certain(&one));
    assert_string_equal(one.facts, " serial=no profile=es");
}

static bool fails_as(void *failure, const Program *program, unsigned runs, Finding *finding) {
    (void)runs;
    *finding = *(const Finding *)failure;
    return program->check == CHECK_SYNC;
}

static void a_first_serial_run_takes_the_place_of_a_guess(void **state) {
    (void)state;
    Program program = legal_program("buffer a 8\nbuffer b 8\ngl0 copy a -> b\n");
    set(&other, COPY ":bystander", " serial=yes");
    one.kind = other.kind = FINDING_MISMATCH;
    for (int awaits = 0; awaits < 2; awaits++) {
        set(&one, FILL ":garbage", " serial=no suspect=" FILL ":data");
        one.awaits_sync = awaits;
        blame_settle(&program, &one, fails_as, &other);
        assert_string_equal(one.signature, awaits ? COPY ":bystander" : FILL ":garbage");
    }
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_one_bug_or_two),
        cmocka_unit_test(a_minimizer_is_not_led_to_a_mere_suspect),
        cmocka_unit_test(a_first_serial_run_takes_the_place_of_a_guess),
        cmocka_unit_test(clearing_suspects_keeps_the_other_facts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
