/* However long a chain of edits, and wherever it starts, the program stays runnable. */
#include "fuzzers/parser/round_trip.h"
#include "generator/generate.h"
#include "generator/mutate.h"
#include "generator/repair/repair.h"
#include "generator/stalls.h"
#include "tests/unit/support.h"

/* What the generator never writes: nested blocks, fences signalled again, notes and a salt. */
static const char *const written[] = {
    "driver some driver\nsalt 5\n"
    "buffer b 64 bridge=gl-gl\nimage t rgba8ui 2d 4x4 bridge=gl-gl\n"
    "repeat 3\n"
    "  repeat 2\n"
    "    gl0 fill b\n    gl0 signal f\n    gl0 flush\n    gl1 wait f\n"
    "    gl1 copy b -> t\n    gl1 signal f\n    gl1 flush\n    gl0 wait f\n"
    "  done\n"
    "  gl0 barrier shader-image\n  gl0 launch add t\n  gl0 barrier all\n"
    "done\n",

    "buffer b 64 bridge=cl-host\nbuffer c 64 on=cl1\n"
    "repeat 2\n"
    "  host fill b\n  cl0 acquire b\n"
    "  repeat 2\n    repeat 2\n      repeat 2\n"
    "        cl0 stall 1ms\n        cl0 launch xor b\n        cl0 signal e via=last-command\n"
    "        cl0 flush\n        cl1 wait e via=list\n        cl1 copy b -> c\n"
    "        cl1 signal e\n        cl1 flush\n        cl0 wait e\n"
    "      done\n    done\n  done\n"
    "  cl0 release b\n  cl0 signal e\n  cl0 wait e via=host\n  gl0 check b\n  gl0 finish\n"
    "done\n",

    "timeline gl40\ntimeline cu7 context=5\ntimeline cu99 context=5\n"
    "image t r32ui 2d 5x3 bridge=cuda-gl\n"
    "cu7 acquire t\n"
    "repeat 3\n"
    "  repeat 2\n"
    "    cu7 launch add t\n    cu7 signal e\n    cu99 wait e\n"
    "    cu99 check t\n    cu99 signal e\n    cu7 wait e\n"
    "  done\n"
    "  cu7 release t\n  gl40 fill t[1:3,0:2]\n  cu7 acquire t\n"
    "done\n",

    "stream s yuv420 4x4 fifo=2 from=cu0 to=cu1\nframe u s\nframe v s\n"
    "cu0 release u\ncu1 acquire u\ncu1 release u\n"
    "repeat 2\n  repeat 3\n"
    "    cu0 fill v.y\n    cu0 release v\n    cu1 acquire v\n    cu1 check v.y\n    cu1 release "
    "v\n    cu0 acquire u\n"
    "    cu0 fill u.v\n    cu0 release u\n    cu1 acquire u\n    cu1 check u.v\n    cu1 release "
    "u\n    cu0 acquire v\n"
    "  done\ndone\n",

    "buffer b 64 bridge=opaque-fd\nbuffer c 64 bridge=opaque-fd\n"
    "repeat 3\n"
    "  gl0 fill b\n  gl0 signal s via=semaphore list=b,c\n  cu0 wait s\n  cu0 copy b -> c\n"
    "  cu0 signal r via=semaphore\n  cl0 wait r\n  cl0 acquire c\n  cl0 launch add c\n  cl0 "
    "release c\n"
    "  cl0 signal q via=semaphore\n  cl0 flush\n  gl0 wait q list=c,b\n"
    "done\n",

    "",
};

/* Returns how many of the edits changed the program. */
static size_t follow_chain(Program *program, const Program *donor, const ModelDevice *device,
                           Random *random, size_t length) {
    size_t changes = 0;
    for (size_t i = 0; i < length; i++) {
        Program before;
        program_copy(&before, program);
        if (random_one_in(random, 3))
            mutate_splice(program, donor, &device->capabilities, random_next(random));
        else if (random_one_in(random, 3))
            steer(program, &device->capabilities, random_next(random));
        else
            mutate(program, &device->capabilities, random_next(random));
        expect_runnable(program, device);
        assert_true(mutate_can_take(program));
        assert_false(program->has_salt || program->note_count);
        changes += !programs_equal(&before, program);
        program_free(&before);
    }
    return changes;
}

static void chains_from_generated_programs_stay_runnable(void **state) {
    (void)state;
    enum { CHAINS = 50, LENGTH = 20 };
    size_t changes = 0;
    for (uint64_t seed = 0; seed < CHAINS; seed++) {
        ModelDevice device = device_number(seed % DEVICE_COUNT);
        Program program;
        Program donor;
        generate_from_seed(seed, &device.capabilities, &program);
        generate_from_seed(seed + CHAINS, &device.capabilities, &donor);
        changes += follow_chain(&program, &donor, &device, &(Random){seed}, LENGTH);
        program_free(&program);
        program_free(&donor);
    }
    assert_true(changes * 10 > (size_t)CHAINS * LENGTH * 9);
}

static void chains_from_written_programs_stay_runnable(void **state) {
    (void)state;
    ModelDevice device = device_number(BRIDGE_COUNT);
    for (uint64_t seed = 0; seed < 160; seed++) {
        Program program = legal_program(written[seed % COUNT_OF(written)]);
        Program donor = legal_program(written[seed / COUNT_OF(written) % COUNT_OF(written)]);
        follow_chain(&program, &donor, &device, &(Random){seed}, 3);
        program_free(&program);
        program_free(&donor);
    }
}

static size_t count_accesses(const Program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += action_is_access(program->steps[i].action);
    return count;
}

/* Dropping an access always makes a program more legal, so repair could hide its failures so. */
static void expect_repaired_whole(Program *program, const ModelDevice *device, Random *random) {
    size_t accesses = count_accesses(program);
    uint32_t one_in = random_between(random, 1, 4);
    for (size_t i = program->step_count; i-- > 0;)
        if (action_is_synchronization(program->steps[i].action) && random_one_in(random, one_in))
            program_remove_step(program, i);
    char *before = text_of(program);
    repair(program, &device->capabilities, capabilities_gl_config(&device->capabilities, program),
           random_next(random));
    expect_runnable(program, device);
    EXPECT(count_accesses(program) == accesses, "repair dropped an access of\n%s\nand gave\n%s",
           before, text_of(program));
    free(before);
}

static void repair_keeps_every_access(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1200; seed++) {
        ModelDevice device = device_number(seed % 8 ? seed % DEVICE_COUNT : BRIDGE_COUNT);
        Program program;
        if (seed % 8) {
            generate_from_seed(seed, &device.capabilities, &program);
            mutate(&program, &device.capabilities, seed);
        } else {
            program = legal_program(written[seed / 8 % COUNT_OF(written)]);
        }
        expect_repaired_whole(&program, &device, &(Random){seed});
        program_free(&program);
    }
}

static void repair_keeps_a_block_that_sends_frames_round(void **state) {
    (void)state;
    ModelDevice device = device_number(BRIDGE_EGL_STREAM);
    for (uint64_t seed = 0; seed < 100; seed++) {
        Program program = valid_program(
            "stream s argb 2x2 from=cu0 to=cu1\nframe u s\nframe v s\nframe w s\ntimeline "
            "cu2\nrepeat 9\ncu0 fill v\ncu1 check v\ncu2 fill w\ncu1 check w\ndone\n");
        expect_repaired_whole(&program, &device, &(Random){seed});
        char *text = text_of(&program);
        EXPECT(strstr(text, "repeat 9"), "the block has gone:\n%s", text);
        free(text);
        program_free(&program);
    }
}

static void a_large_program_is_not_taken(void **state) {
    (void)state;
    Program program = legal_program("buffer b 16\nrepeat 100000\ngl0 fill b\ndone\n");
    assert_false(mutate_can_take(&program));
    program_free(&program);
}

static void a_neighbour_that_measures_leaks_has_no_stall_or_witness(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    size_t measured = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Program program =
            legal_program("check end\nbuffer b 16\ncu0 fill b\ncu0 finish\ncu1 check b\n");
        program.measures_leaks = true;
        if (mutate_nearby(&program, &capabilities, seed) && program.measures_leaks) {
            measured++;
            EXPECT(!stalls_remove(&program) && program.check == CHECK_END, "seed %d", (int)seed);
        }
        program_free(&program);
    }
    assert_true(measured > 50);
}

/* The donor may share its objects in a way that only its own profile has. */
static void a_splice_keeps_to_the_abilities_of_its_profile(void **state) {
    (void)state;
    ModelDevice device = device_number(BRIDGE_OPAQUE_FD);
    GlConfig *es = &device.capabilities.gl_configs[PLATFORM_DEVICE][PROFILE_ES];
    es->abilities &= ~(ABLE(GL_SEMAPHORES) | ABLE(CL_IMPORT) | ABLE(CUDA_IMPORT));
    Program donor = legal_program("buffer b 64 bridge=opaque-fd on=gl0,cu0\n"
                                  "gl0 fill b\ngl0 signal s list=b via=semaphore\n"
                                  "cu0 wait s\ncu0 check b\n");
    for (uint64_t seed = 0; seed < 50; seed++) {
        Program program = legal_program("profile es\nbuffer own 24\ngl0 fill own\n");
        mutate_splice(&program, &donor, &device.capabilities, seed);
        expect_runnable(&program, &device);
        assert_int_equal(program.objects[0].width, 24);
        program_free(&program);
    }
    program_free(&donor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_neighbour_that_measures_leaks_has_no_stall_or_witness),
        cmocka_unit_test(chains_from_generated_programs_stay_runnable),
        cmocka_unit_test(chains_from_written_programs_stay_runnable),
        cmocka_unit_test(a_splice_keeps_to_the_abilities_of_its_profile),
        cmocka_unit_test(repair_keeps_every_access),
        cmocka_unit_test(repair_keeps_a_block_that_sends_frames_round),
        cmocka_unit_test(a_large_program_is_not_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
