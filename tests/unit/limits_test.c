/* A program may stand at each limit, and is refused just past it. The largest here would take
 * terabytes or centuries if anything were allocated or unrolled before the refusal. */
#include "program/parse.h"
#include "tests/unit/support.h"

static void expect_limit(const char *within, const char *past, uint32_t line, const char *cause) {
    Program program = valid_program(within);
    program_free(&program);
    expect_invalid(past, line, cause);
}

static void sizes_and_counts_are_bounded(void **state) {
    (void)state;
    expect_limit("buffer b 1073741824\n", "buffer b 1073741825\n", 2, "1024 MiB an object");
    expect_limit("image t r8 2d 1x16384\n", "image t r8 2d 1x16385\n", 2, "16384 texels a side");
    expect_limit("image t rgba8 2d 16384x16384\n", "image t rgba32i 2d 16384x16384\n", 2,
                 "1024 MiB an object");
    expect_limit("timeline gl0 group=7\n", "timeline gl0 group=8\n", 2, "the limit of 7");
    expect_limit("cl0 stall 1s\n", "cl0 stall 1000001us\n", 2, "the limit of 1s");
    expect_limit("buffer a234567890123456789012345678901 1\n",
                 "buffer a2345678901234567890123456789012 1\n", 2, "is not a name");
}

static void huge_numbers_do_not_wrap(void **state) {
    (void)state;
    expect_limit("buffer b 4\n", "buffer b 4294967300\n", 2, "is too large");
    expect_limit("buffer b 4\n", "buffer b 18446744073709551620\n", 2, "is too large");
    expect_limit("image t r8 2d 1x1\n", "image t r8 2d 4294967295x4294967295\n", 2, "too large");
    expect_limit("cl0 stall 1s\n", "cl0 stall 4295s\n", 2, "the limit of 1s");
}

static void every_round_counts(void **state) {
    (void)state;
    expect_limit("repeat 1000\nrepeat 1000\ngl0 flush\ndone\ndone\n",
                 "repeat 1000\nrepeat 1000\ngl0 flush\ndone\ndone\ngl0 flush\n", 7,
                 "1000000 steps, counting every round");
    expect_limit("repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\ngl0 flush\ndone\ndone\ndone\ndone\n",
                 "repeat 65536\nrepeat 65536\nrepeat 65536\nrepeat 65536\ngl0 flush\n"
                 "done\ndone\ndone\ndone\n",
                 6, "1000000 steps");
    expect_limit("repeat 1\ngl0 flush\ndone\n",
                 "repeat 1\nrepeat 1\nrepeat 1\nrepeat 1\nrepeat 1\n", 6, "nest too deeply");
    expect_limit("buffer b 1073741824\ngl0 check b\n",
                 "buffer b 1073741824\nrepeat 1000000\ngl0 check b\ndone\n", 4, "2 GiB of memory");
    expect_limit("buffer b 1073741824\nrepeat 256\ncl0 launch add b\ndone\n",
                 "buffer b 1073741824\nrepeat 257\ncl0 launch add b\ndone\n", 4, "256 GiB written");
}

/* Each line is `before`, its number, then `after`. */
static void expect_most_lines(const char *before, const char *after, unsigned most,
                              const char *cause) {
    Text body = {0};
    for (unsigned i = 0; i < most; i++)
        text_format(&body, "%s%u%s\n", before, i, after);
    char *past = string_format("%s%s%u%s\n", body.bytes, before, most, after);
    expect_limit(body.bytes, past, most + 2, cause);
    free(past);
    text_free(&body);
}

static void declarations_and_steps_are_bounded(void **state) {
    (void)state;
    expect_most_lines("timeline gl", "", 31, "too many timelines: the limit is 31");
    expect_most_lines("buffer b", " 1", 256, "too many objects: the limit is 256");
    expect_most_lines("gl0 signal f", "", 1024, "the limit is 1024 names");
    expect_most_lines("driver ", "", 64, "lines: the limit is 64");
    expect_most_lines("gl0 flush #", "", 65536, "too many steps: the limit is 65536");
}

static void streams_and_lists_are_bounded(void **state) {
    (void)state;
    Text streams = {0};
    Text list = {0};
    for (int i = 0; i < 9; i++)
        text_format(&list, "buffer b%d 1 bridge=opaque-fd\n", i);
    text_add(&list, "gl0 signal s via=semaphore list=b0");
    for (int i = 1; i < 8; i++)
        text_format(&list, ",b%d", i);
    for (int i = 0; i < 8; i++)
        text_format(&streams, "stream s%d argb 1x1 fifo=16 from=cu0 to=cu1\nframe v%d s%d\n", i, i,
                    i);
    char *texts[] = {string_format("%s\n", list.bytes), string_format("%s,b8\n", list.bytes),
                     string_format("%sstream s8 argb 1x1 from=cu0 to=cu1\n", streams.bytes)};
    expect_limit(texts[0], texts[1], 11, "the limit is 8 objects");
    expect_limit(streams.bytes, texts[2], 18, "too many streams: the limit is 8");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    text_free(&streams);
    text_free(&list);
}

static void lines_and_files_are_bounded(void **state) {
    (void)state;
    char *within = string_format("gl0%*s # %*s\n", 511 - 3, "flush", 5000, "comments are free");
    char *past = string_format("gl0%*s\n", 512 - 3, "flush");
    expect_limit(within, past, 2, "the limit is 511 characters");
    expect_limit("gl0 flush\n", "gl0 flush a b c d e f g h i j k\n", 2, "too many words");
    char *file = string_format("fencepost 1\nend\n#%*s", MAX_TEXT_SIZE - 16, "");
    Program program;
    assert_true(parse_program(file, MAX_TEXT_SIZE, &program, NULL));
    expect_refused(file, MAX_TEXT_SIZE + 1, 0, "the limit is 16 MiB");
    program_free(&program);
    free(within);
    free(past);
    free(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_and_counts_are_bounded),
        cmocka_unit_test(huge_numbers_do_not_wrap),
        cmocka_unit_test(every_round_counts),
        cmocka_unit_test(declarations_and_steps_are_bounded),
        cmocka_unit_test(streams_and_lists_are_bounded),
        cmocka_unit_test(lines_and_files_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
