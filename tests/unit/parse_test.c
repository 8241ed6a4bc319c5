/* What a program's text means, and the line and cause given for one that is malformed. */
#include "fuzzers/parser/round_trip.h"
#include "program/parse.h"
#include "program/print.h"
#include "tests/unit/support.h"

static void a_short_program_gets_every_default(void **state) {
    (void)state;
    Program program = legal_program("check step\n"
                                    "buffer b0 4096\n"
                                    "image  t0 rgba8ui 2d 32x32 bridge=cuda-gl\n"
                                    "\n"
                                    "gl0  fill     b0 seed=7\n"
                                    "gl0  copy     b0 -> t0 via=unpack\n"
                                    "cu1  acquire  t0\n"
                                    "cu1  stall    1ms\n"
                                    "cu1  launch   add t0 k=3\n"
                                    "cu1  release  t0\n"
                                    "gl0  check    t0 via=read-pixels\n");
    char *text = text_of(&program);
    assert_string_equal(text, "fencepost 1\n"
                              "check step\n"
                              "timeline gl0 group=0\n"
                              "timeline cu1 context=0\n"
                              "buffer b0 4096 on=gl0\n"
                              "image  t0 rgba8ui 2d 32x32 bridge=cuda-gl on=gl0,cu1\n"
                              "\n"
                              "gl0  fill    b0 seed=7 via=upload\n"
                              "gl0  copy    b0 -> t0 via=unpack\n"
                              "cu1  acquire t0\n"
                              "cu1  stall   1ms via=gate\n"
                              "cu1  launch  add t0 k=3 via=kernel\n"
                              "cu1  release t0\n"
                              "gl0  check   t0 via=read-pixels\n"
                              "end\n");
    free(text);
    program_free(&program);
}

static void values_reach_their_fields(void **state) {
    (void)state;
    Program program = valid_program("check end witnesses=sparse\nsalt 0xFFFFFFFFFFFFFFFF\n"
                                    "Driver Mesa 22.3\n"
                                    "buffer b 0x40\nimage t rg16i 2d 8x6\n"
                                    "cl0 copy t [1 : 3, 2:6]->b[8:40]\n"
                                    "cl0 fill b value=01Ff type=u16 via=clear\n"
                                    "cl0 stall 250 us\n"
                                    "gl0 barrier framebuffer, texture-fetch\n");
    assert_int_equal(program.check, CHECK_END);
    assert_int_equal(program.witnesses, WITNESS_SPARSE);
    assert_true(program.has_salt && program.salt == UINT64_MAX);
    assert_string_equal(program.notes[0], "driver Mesa 22.3");
    assert_int_equal(object_size(&program.objects[0]), 64);
    assert_int_equal(object_size(&program.objects[1]), 8 * 6 * 4);
    assert_int_equal(program.steps[0].action, CL_PACK);
    assert_true(region_equal(program.steps[0].source, (Region){1, 1, 2, 2, 4}));
    assert_true(region_equal(program.steps[0].target, (Region){0, 8, 0, 32, 1}));
    assert_int_equal(program.steps[1].element, 2);
    expect_hex(program.steps[1].literal, program.steps[1].literal_size, "01ff");
    assert_int_equal(program.steps[2].amount, 250);
    assert_int_equal(program.steps[3].amount, 1U << USE_FRAMEBUFFER | 1U << USE_FETCH);
    program_free(&program);
}

static void a_numbered_print_and_any_note_read_back(void **state) {
    (void)state;
    Program program = legal_program("buffer b 4\nrepeat 2\ngl0 fill b\ndone\n");
    program_add_note(&program, "driver", "  build #7\nend\x1b ");
    program_add_note(&program, "symptom", "");
    assert_string_equal(program.notes[0], "driver build ?7?end?");
    Text text = {0};
    Program parsed;
    print_numbered_program(&program, &text);
    assert_non_null(strstr(text.bytes, " # 3\nend\n"));
    assert_true(parse_program(text.bytes, text.size, &parsed, NULL));
    assert_true(programs_equal(&program, &parsed));
    text_free(&text);
    program_free(&parsed);
    program_free(&program);
}

typedef struct {
    const char *lines; /* the last of them is at fault */
    const char *cause;
} Mistake;

static void expect_mistakes(const Mistake *mistakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *text = string_format("fencepost 1\nbuffer b 16\nimage t r16ui 2d 4x4\n%s\nend\n",
                                   mistakes[i].lines);
        uint32_t line = 4;
        for (const char *at = mistakes[i].lines; *at; at++)
            line += *at == '\n';
        expect_refused(text, strlen(text), line, mistakes[i].cause);
        free(text);
    }
}

static void malformed_declarations_are_refused(void **state) {
    (void)state;
    static const Mistake mistakes[] = {
        {"texture x", "'texture' is neither a timeline"},
        {"gl100 flush", "'gl100' is neither a timeline"},
        {"k=1", "a timeline or a declaration is missing"},
        {"check often", "unknown check mode 'often': use one of step, sync, end"},
        {"check step witnesses=all", "use one of normal, dense, sparse"},
        {"check step\ncheck end", "the check mode is given twice"},
        {"salt 1\nsalt 1", "the salt is given twice"},
        {"salt 18446744073709551616", "must be a 64-bit number"},
        {"timeline vk0", "'vk0' is not a timeline"},
        {"gl0 flush\ntimeline gl0", "before its first use"},
        {"timeline gl0 context=1", "context= does not apply"},
        {"buffer b 4", "'b' is declared twice"},
        {"buffer 1st 4", "'1st' is not a name"},
        {"buffer c", "the size is missing"},
        {"buffer c -4", "must be a whole number, not '-4'"},
        {"buffer c 4k", "must be a whole number, not '4k'"},
        {"buffer c 0", "'c' is empty"},
        {"buffer c 4 4", "unexpected '4'"},
        {"buffer c 4 bridge=vk", "unknown bridge 'vk': the bridges are cl-host"},
        {"buffer c 4 bridge=gl-gl bridge=gl-gl", "bridge= is given twice"},
        {"buffer c 4 bridge=cl-host,cuda-gl", "cannot share one object"},
        {"buffer c 4 bridge=gl-gl share=egl-image", "is for images"},
        {"buffer c 4 on=host", "cannot be created on the host"},
        {"buffer c 4 on=gl0,gl1", "one timeline for each API"},
        {"buffer c 4 on=gl0,cl0", "must name its bridge="},
        {"buffer c 4 bridge=cuda-gl on=cl0", "and no other"},
        {"image u rgb8 2d 4x4", "unknown format 'rgb8'"},
        {"image u r8 4d 4x4", "unknown image shape '4d'"},
        {"image u r8 2d 16", "WIDTHxHEIGHT"},
        {"image u r8 2d 4x4 bridge=cl-host", "cl-host shares buffers only"},
        {"profile gles", "unknown profile 'gles': use one of core, es"},
        {"profile es\nprofile es", "the profile is given twice"},
        {"profile es\nimage u r16 2d 4x4 on=gl0", "OpenGL ES has no r16 textures"},
        {"buffer c 4 bridge=dma-buf", "dma-buf shares images only"},
        {"image u r8 2d 4x4 bridge=cl-gl,cl-egl", "cannot share one object"},
        {"image u r8 2d 4x4 bridge=egl-stream", "egl-stream shares frames only"},
        {"buffer c 4 bridge=gl-gl share=mapped", "share=mapped is for bridge=opaque-fd"},
        {"buffer c 4 bridge=opaque-fd share=mapped on=cu0", "only GL and the host can use 'c'"},
        {"buffer c 4 access=none", "unknown access= 'none'"},
        {"buffer c 4 bridge=cl-host access=read-only", "access= is for OpenCL's own objects"},
        {"timeline gl1 group=1\nbuffer c 4 bridge=cl-gl on=gl0\nbuffer d 4 bridge=cl-gl on=gl1",
         "'d' is in another share group"},
        {"stream s nv12 4x4 from=cu0 to=cu1", "unknown layout 'nv12'"},
        {"stream s argb 4x4 from=cu0", "a stream needs from= and to="},
        {"stream s argb 4x4 memory=tiled from=cu0 to=cu1", "unknown memory= 'tiled'"},
        {"stream s argb 4x4 from=cu0 to=cu1", "'s' has no frames"},
        {"stream s argb 4x4 from=cu0 to=cu1\nframe v s\nstream s argb 4x4 from=cu0 to=cu1",
         "'s' is declared twice"},
        {"stream s yuv420 4x4 from=cu0 to=cu1\nframe v s\nbuffer v 4", "'v' is declared twice"},
        {"frame v s", "no stream 's' has been declared"},
        {"stream s argb 4x4 from=cu0 to=cu1\nframe v s\nframe a23456789012345678901234567890 s",
         "a frame's name is too long"},
        {"timeline cl0 order=some", "unknown order= 'some'"},
        {"timeline cu0 kind=any", "unknown kind= 'any'"},
        {"timeline cu0 order=any", "order= does not apply"},
        {"timeline cl0 kind=legacy", "kind= does not apply"},
        {"timeline cu0 kind=legacy\ntimeline cu1 kind=legacy",
         "one legacy stream, and cu0 is that"},
        {"timeline cu0 kind=per-thread\ncu0 finish thread=1", "on another thread than 0"},
        {"timeline cu1 kind=legacy\nstream s argb 4x4 from=cu0 to=cu1", "only a created stream"},
        {"timeline cu2 kind=per-thread\nstream s argb 4x4 from=cu0 to=cu1\nframe v s\ncu2 release "
         "v",
         "only a created stream"},
        {"repeat 2", "this 'repeat' has no 'done'"},
        {"done", "closes no 'repeat'"},
        {"repeat 2\ndone", "this block has no steps"},
        {"repeat 0", "repeats from once"},
    };
    expect_mistakes(mistakes, COUNT_OF(mistakes));
}

static void malformed_steps_are_refused(void **state) {
    (void)state;
    static const Mistake mistakes[] = {
        {"gl0", "the step's verb is missing"},
        {"gl0 paint b", "unknown step 'paint'"},
        {"gl0 fill c", "no object 'c' has been declared"},
        {"gl0 fill b via=blit", "unknown via= 'blit': use one of upload, clear"},
        {"gl0 flush via=device", "via= does not apply"},
        {"gl0 fill b[4]", "write a region as"},
        {"gl0 fill t[0:1]", "write a region as"},
        {"gl0 fill b[0:4", "must end with ']'"},
        {"gl0 fill b[4:4]", "the range 4:4 is empty"},
        {"gl0 fill b[8:17]", "outside 'b', which has 16 bytes"},
        {"gl0 fill b[4294967294:4294967295]", "outside 'b'"},
        {"gl0 fill t[0:4,3:5]", "outside 't', which is 4x4"},
        {"gl0 fill b value=123", "value= takes 1 to 16 bytes"},
        {"gl0 fill b value=00 seed=1", "seed= does not apply"},
        {"gl0 fill b value=010203 via=clear", "a clear repeats 4 bytes"},
        {"gl0 copy b t", "copy SOURCE -> TARGET"},
        {"gl0 copy b -> t", "the source has 16 bytes but the target has 32"},
        {"gl0 copy b[1:3] -> t[0:1,0:1]", "a multiple of the channel size, 2"},
        {"gl0 copy t[0:1,0:2] -> t[2:4,0:1]", "the source is 1x2 but the target is 2x1"},
        {"image u r8ui 2d 4x4\ngl0 copy t -> u", "texels of different sizes"},
        {"image u r16i 2d 4x4\ngl0 copy t -> u via=blit", "need the same format"},
        {"gl0 launch mul b", "unknown kernel 'mul'"},
        {"gl0 launch add b type=u8", "type=u32 only"},
        {"cl0 launch add b[2:6]", "at multiples of 4"},
        {"cl0 launch add b -> t", "OpenCL has no 'launch' step for these kinds of object"},
        {"gl0 fill b\ngl1 check b", "gl1 cannot reach 'b'"},
        {"host fill b", "host cannot reach 'b'"},
        {"cu0 acquire b", "'b' is not shared"},
        {"cu0 acquire b[0:4]", "covers the whole of 'b'"},
        {"host stall 1ms", "has no 'stall' step"},
        {"cl0 stall 5", "the unit (us, ms or s) is missing"},
        {"cl0 stall 0us", "a stall lasts from 1us"},
        {"gl0 barrier vertex", "unknown barrier 'vertex'"},
        {"gl0 wait f", "no earlier step signals 'f'"},
        {"gl0 signal f\ncl0 wait f", "another API's fence or event"},
        {"gl0 signal f\ngl0 signal f via=egl-fence", "already another kind"},
        {"cl0 launch add b type=f64", "unknown type= 'f64'"},
        {"cl0 launch add b type=u8x3", "unknown vector width '3'"},
        {"cu0 launch add b type=i32", "only OpenCL kernels have others"},
        {"cl0 fill b type=u8x2 via=clear", "only OpenCL kernels have others"},
        {"cl0 launch xor b type=f32", "a launch on floats is an add"},
        {"cl0 launch add b k=16777217 type=f32", "k= up to 16777216"},
        {"cl0 launch add b[4:12] type=u32x2", "at multiples of 8"},
        {"buffer c 128 bridge=cl-host\ncl0 launch add c type=u64x16", "vectors of up to 64 bytes"},
        {"buffer c 16\ncl0 launch add b -> c via=with-next", "needs the next step to be a launch"},
        {"cl0 launch add t[0:1,0:1] -> t[1:2,0:1] via=read-write", "works in place"},
        {"buffer c 16 access=read-only\ncl0 copy b -> c", "OpenCL may not write 'c'"},
        {"buffer c 16 access=write-only\ncl0 launch add c -> b", "a kernel may not read 'c'"},
        {"profile es\ngl0 check t via=get-image", "OpenGL ES has no glGetTextureSubImage"},
        {"profile es\ngl0 check b via=read", "OpenGL ES has no glGetBufferSubData"},
        {"profile es\ngl0 copy t[0:1,0:1] -> t[1:2,0:1] via=blit", "cannot blit within one image"},
        {"profile es\ngl0 launch add t", "take rgba and r32 images only"},
        {"buffer c 16 bridge=cl-host\ngl0 fill c via=map", "which is always mapped"},
        {"buffer c 16 bridge=opaque-fd\ngl0 check c via=map", "which is imported"},
        {"buffer c 16 bridge=opaque-fd\nhost fill c", "host cannot reach 'c'"},
        {"buffer c 16 bridge=opaque-fd\ncu0 acquire c", "the bridge of 'c' has no such 'acquire'"},
        {"buffer c 16 bridge=opaque-fd\ngl0 signal s via=semaphore list=c,c",
         "'c' is listed twice"},
        {"buffer c 16 bridge=opaque-fd\ngl0 signal s via=semaphore list=c,d",
         "no object 'd' has been declared"},
        {"buffer c 16 bridge=opaque-fd\ngl0 signal s via=semaphore list=b",
         "list= is for opaque-fd objects"},
        {"buffer c 16 bridge=opaque-fd\ncu0 signal s via=semaphore list=c", "list= does not apply"},
        {"gl0 signal s via=semaphore", "a semaphore needs an object with bridge=opaque-fd"},
        {"cl0 signal e\ncu0 wait e", "CUDA has no 'wait' step for another API's"},
        {"stream s argb 4x4 from=cu0 to=cu1\nframe v s\ncu1 fill v", "a consumer only reads 'v'"},
        {"stream s argb 4x4 from=cu0 to=cu1\nframe v s\ncu1 release v via=present",
         "unknown via= 'present': use one of consumer"},
        {"stream s argb 4x4 from=cu0 to=cu1\nframe v s\ngl0 check v", "gl0 cannot reach 'v'"},
        {"stream s yuv420 4x4 from=cu0 to=cu1\nframe v s\ncu0 fill v",
         "'v' has planes: name one, as in v.y"},
        {"stream s yuv420 4x4 from=cu0 to=cu1\nframe v s\ncu0 release v.u",
         "covers all planes: name the frame"},
        {"profile es\nstream s argb 4x4 from=cu0 to=gl0\nframe v s\ngl0 check v",
         "GL reads a frame only with 'launch'"},
        {"gl0 \x1b[2j", "unknown step '?[2j'"},
    };
    expect_mistakes(mistakes, COUNT_OF(mistakes));
}

static void a_malformed_stream_is_refused_on_its_own_line(void **state) {
    (void)state;
    static const Mistake mistakes[] = {
        {"yuv420 4x3 from=cu0 to=cu1", "an even width and height"},
        {"argb 4x4 fifo=17 from=cu0 to=cu1", "fifo= is over the limit of 16"},
        {"argb 4x4 from=gl0 to=cu1", "goes from a CUDA timeline"},
        {"argb 4x4 from=cu0 to=cu0", "goes from a CUDA timeline"},
        {"argb 4x4 from=cu0 to=gl0", "a GL consumer needs 'profile es'"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char *text = string_format("fencepost 1\nstream s %s\nframe v s\nend\n", mistakes[i].lines);
        expect_refused(text, strlen(text), 2, mistakes[i].cause);
        free(text);
    }
}

static void the_bridge_and_the_end_of_a_stream_choose_the_default_call(void **state) {
    (void)state;
    Program program =
        valid_program("stream s yuv420 6x4 from=cu0 to=cu1\nframe v s\n"
                      "buffer a 8 bridge=opaque-fd\nbuffer b 8 bridge=opaque-fd\nbuffer c 32 "
                      "bridge=cl-gl access=write-only\nimage t r8 2d 1x1 bridge=dma-buf\n"
                      "cu0 release v\ncu1 acquire v\ncu1 release v\ncu0 acquire v\ncl0 acquire "
                      "a\ncl0 acquire c\nhost fill t\ngl0 signal s via=semaphore list = b, a\ncu0 "
                      "wait s\ncl0 launch add a -> c[8:16] type=i16x4\n");
    static const Action wanted[] = {CUDA_PRESENT_FRAME, CUDA_ACQUIRE_FRAME,  CUDA_RELEASE_FRAME,
                                    CUDA_RETURN_FRAME,  CL_ACQUIRE_IMPORTED, CL_ACQUIRE_GL,
                                    HOST_FILL_GBM,      GL_SIGNAL_SEMAPHORE, CUDA_WAIT_SEMAPHORE,
                                    CL_LAUNCH_BUFFER};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_int_equal(program.steps[i].action, wanted[i]);
    char *text = text_of(&program);
    assert_non_null(
        strstr(text, "stream s yuv420 6x4 memory=array fifo=1 from=cu0 to=cu1\nframe  v s\nbuffer "
                     "a 8 bridge=opaque-fd on=gl0,cl0\nbuffer b 8 bridge=opaque-fd on=gl0\n"));
    assert_non_null(strstr(text, "s list=b,a via=semaphore\n"));
    assert_string_equal(program.objects[2].name, "v.v");
    assert_int_equal(object_size(&program.objects[2]), 3 * 2);
    assert_int_equal(program.objects[5].access, ACCESS_WRITE_ONLY);
    assert_int_equal(program.steps[9].number, NUMBER_SIGNED);
    assert_int_equal(step_vector_size(&program.steps[9]), 8);
    free(text);
    program_free(&program);
}

static void a_wrong_header_or_tail_is_refused(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } files[] = {
        {"", 1, "it is empty"},
        {"# only\n# comments\n", 2, "it is empty"},
        {"\nbuffer b 4\nend\n", 2, "expected the header 'fencepost 1', found 'buffer'"},
        {"fencepost\nend\n", 1, "the header must be 'fencepost 1'"},
        {"fencepost 0\nend\n", 1, "the header must be"},
        {"fencepost 1 beta\nend\n", 1, "the header must be"},
        {"# new\nfencepost 2 beta\nteleport b\nend\n", 2, "format 2 is later than"},
        {"fencepost 1\nend\n\ngl0 flush\n", 4, "only comments may follow 'end'"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_refused(files[i].text, strlen(files[i].text), files[i].line, files[i].cause);
    static const char holed[] = "fencepost 1\ngl0 flush\n\0\0\0\0gl0 finish\nend\n";
    expect_refused(holed, sizeof holed - 1, 3, "holds a NUL byte");
}

static void a_file_cut_anywhere_says_so(void **state) {
    (void)state;
    const char *text = "fencepost 1\nbuffer b 160 bridge=gl-gl\nrepeat 20\n"
                       "  gl0 fill b[0:16] seed=123 # why\ndone\nend";
    uint32_t line = 1;
    for (size_t size = strlen("fencepost 1"); size < strlen(text); size++) {
        expect_refused(text, size, line, "cut short");
        line += text[size - 1] == '\n';
    }
    assert_int_equal(line, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_program_gets_every_default),
        cmocka_unit_test(values_reach_their_fields),
        cmocka_unit_test(a_numbered_print_and_any_note_read_back),
        cmocka_unit_test(malformed_declarations_are_refused),
        cmocka_unit_test(malformed_steps_are_refused),
        cmocka_unit_test(a_malformed_stream_is_refused_on_its_own_line),
        cmocka_unit_test(the_bridge_and_the_end_of_a_stream_choose_the_default_call),
        cmocka_unit_test(a_wrong_header_or_tail_is_refused),
        cmocka_unit_test(a_file_cut_anywhere_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
