/* The programs that stand for start-up trials, and what is made of the kernel's lines. */
#include "generator/generate.h"
#include "runner/discovery/discovery.h"
#include "runner/startup_program.h"
#include "runner/supervisor/fault_line.h"
#include "tests/unit/support.h"
#include "triage/store/kept_out.h"

/* The program must run once the part is assumed, and not if only that part is missing. */
static void expect_program_for(StartupTrial trial) {
    Discovery *failed = memory_zeroed(1, sizeof *failed);
    Capabilities others = capabilities_unlimited();
    GlConfig *gl_config = &others.gl_configs[PLATFORM_DEVICE][trial.profile];
    Program program;
    startup_program(&trial, &program);
    if (trial.kind == TRIAL_API)
        others.apis[trial.api].usable = false;
    else if (trial.kind == TRIAL_PROFILE)
        gl_config->usable = false;
    else if (trial.kind == TRIAL_BRIDGE)
        gl_config->bridges &= ~trial.bridge;
    else if (trial.kind == TRIAL_BUFFERS)
        gl_config->bufferless = trial.bridge;
    else if (trial.kind == TRIAL_ABILITY)
        gl_config->abilities &= ~((AbilitySet)1 << trial.ability);
    else if (trial.api != API_GL)
        others.apis[trial.api].imported_formats &= ~((FormatSet)1 << trial.format);
    else
        gl_config->shared_formats[__builtin_ctz(trial.bridge)] &= ~((FormatSet)1 << trial.format);
    EXPECT(!capabilities_suffice(&others, &program, NULL, NULL), "not needed:\n%s",
           text_of(&program));
    failed->description.capabilities = others;
    failed->omissions[failed->omission_count++] = (Omission){trial, .is_bug = true};
    Discovery *assumed = discovery_assume_failed_parts(failed);
    EXPECT(capabilities_suffice(&assumed->description.capabilities, &program, NULL, NULL),
           "cannot run:\n%s", text_of(&program));
    program_free(&program);
    free(assumed);
    free(failed);
}

static void every_trial_has_a_program_that_needs_its_part(void **state __attribute__((unused))) {
    AbilitySet queried = ABLE(CL_INT64) | ABLE(CL_FLOAT) | ABLE(READ_WRITE_IMAGES) |
                         ABLE(OUT_OF_ORDER) | ABLE(3D_WRITES) | ABLE(GL_SHAPES) |
                         ABLE(DMA_BUF_MMAP) | ABLE(COMPATIBILITY) | ABLE(CUDA_POOLS);
    for (Ability ability = 0; ability < ABILITY_COUNT; ability++)
        queried |= (AbilitySet)(ability_info[ability].gl_extension != NULL) << ability;
    const AbilitySet of_gl = ABLE(EGL_FENCES) | ABLE(NATIVE_FENCES);
    for (Api api = API_GL; api < API_COUNT; api++) {
        expect_program_for((StartupTrial){TRIAL_API, .api = api});
        expect_program_for(
            (StartupTrial){TRIAL_FORMAT, .api = api, FORMAT_RGBA8, .bridge = ONLY(OPAQUE_FD)});
    }
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
        expect_program_for((StartupTrial){TRIAL_PROFILE, .api = API_GL, .profile = profile});
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        StartupTrial part = {TRIAL_BRIDGE, .api = API_GL, .bridge = 1U << bridge};
        expect_program_for(part);
        part.kind = TRIAL_BUFFERS;
        if (bridges[bridge].buffers)
            expect_program_for(part);
        part.kind = TRIAL_FORMAT;
        for (; bridges[bridge].images && bridge != BRIDGE_EGL_STREAM &&
               part.format < COMMON_FORMAT_COUNT;
             part.format++)
            expect_program_for(part);
        for (AbilitySet set = bridge_abilities(bridge) & ~queried; set; set &= set - 1) {
            Ability ability = (Ability)__builtin_ctzll(set);
            expect_program_for((StartupTrial){TRIAL_ABILITY, .api = API_GL, .ability = ability,
                                              of_gl >> ability & 1U ? 0 : part.bridge,
                                              .profile = PROFILE_ES});
        }
    }
}

static void only_what_is_promised_must_work(void **state __attribute__((unused))) {
    StartupTrial required = {TRIAL_API, CLAIM_REQUIRED};
    Failure error = {
        .call = "cuModuleLoadData", .error = "CUDA_ERROR_UNKNOWN", .is_from_driver = true};
    Failure refusal = {.call = "cuModuleLoadData",
                       .error = "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
                       .is_from_driver = true};
    assert_true(startup_is_bug(&required, &error));
    assert_false(startup_is_bug(&required, &refusal));
    assert_false(startup_is_bug(&(StartupTrial){TRIAL_API, CLAIM_OPTIONAL}, &error));
    assert_false(startup_is_bug(&required, &(Failure){.call = "OpenCL", .error = "no compiler"}));
}

static void the_kernels_lines_give_the_fault_and_its_owner(void **state __attribute__((unused))) {
    /* No process has a number over 2^22. */
    static const struct {
        const char *line, *code;
        FaultLine kind;
        pid_t process;
        bool has_other_owner;
    } cases[] = {
        {"NVRM: Xid (PCI:0000:3b:00): 31, pid=5000001, name=fencepost-worke, Ch 00000010, MMU "
         "Fault",
         "Xid 31", LINE_OF_FAULT, 5000001},
        {"NVRM: Xid (PCI:0000:3b:00): 13, pid=5000001, name=python3, Graphics Exception", "Xid 13",
         LINE_OF_FAULT, 5000001, true},
        {"NVRM: Xid (PCI:0000:3b:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the "
         "bus.",
         "Xid 79", LINE_OF_FAULT},
        {"NVRM: Xid (PCI:0000:3b:00): 45, pid=5000001, Ch 00000010", "Xid 45", LINE_OF_NOTHING,
         5000001},
        {"amdgpu 0000:03:00.0: amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:3, for process "
         "Xorg pid 5000002 thread Xorg:cs0 pid 5000003)",
         "page fault", LINE_OF_FAULT, 5000002, true},
        {"[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=1",
         "hang", LINE_OF_FAULT},
        {"amdgpu 0000:03:00.0: amdgpu: GPU reset begin!", "reset", LINE_OF_RESET},
        {"i915 0000:00:02.0: [drm] GPU HANG: ecode 12:1:85dffffb, in fencepost-worke [5000004]",
         "hang", LINE_OF_FAULT, 5000004},
        {"i915 0000:00:02.0: [drm] *ERROR* flip_done timed out", "", LINE_OF_NOTHING},
        {"nvidia-modeset: Loading NVIDIA Kernel Mode Setting Driver", "", LINE_OF_NOTHING},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KernelFault fault = {0};
        EXPECT(fault_line_read(cases[i].line, &fault) == cases[i].kind &&
                   strcmp(fault.code, cases[i].code) == 0 && fault.process == cases[i].process &&
                   fault.has_other_owner == cases[i].has_other_owner,
               "%s: '%s', %d", cases[i].line, fault.code, fault.process);
    }
}

/* Far more faults than there is room for, so that terms are widened. */
static void a_program_that_has_faulted_stays_out(void **state __attribute__((unused))) {
    enum { FAULTS = 200 };
    SharedState *ipc = memory_zeroed(1, sizeof *ipc);
    Terms *terms = memory_zeroed(1, sizeof *terms);
    Capabilities capabilities = capabilities_unlimited();
    Program *programs = memory_zeroed(FAULTS, sizeof *programs);
    for (size_t i = 0; i < FAULTS; i++) {
        generate_from_seed(i, &capabilities, &programs[i]);
        shared_put_program(ipc, &programs[i]);
        json_t *texts = kept_out_choose(ipc);
        Terms *own = memory_zeroed(1, sizeof *own);
        kept_out_add(own, texts);
        assert_int_equal(own->count, json_array_size(texts));
        kept_out_add(terms, texts);
        json_decref(texts);
        free(own);
    }
    assert_int_equal(terms->count, MAX_TERMS);
    for (size_t i = 0; i < FAULTS; i++) {
        Plan plan;
        plan_build(&plan, &programs[i], programs[i].check);
        EXPECT(terms_match_any(terms, &plan), "%s", text_of(&programs[i]));
        plan_free(&plan);
        program_free(&programs[i]);
    }
    free(programs);
    free(terms);
    free(ipc);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trial_has_a_program_that_needs_its_part),
        cmocka_unit_test(only_what_is_promised_must_work),
        cmocka_unit_test(the_kernels_lines_give_the_fault_and_its_owner),
        cmocka_unit_test(a_program_that_has_faulted_stays_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
