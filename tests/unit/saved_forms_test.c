/* A program means the same however an editor saved it, and is told apart from raw bytes. */
#include "fuzzers/parser/round_trip.h"
#include "program/parse.h"
#include "tests/unit/support.h"

#include <ctype.h>

static const char clean[] = "fencepost 1\n"
                            "check end witnesses=dense\n"
                            "salt 0xabc\n"
                            "buffer data 64 bridge=cuda-gl on=gl0,cu1\n"
                            "image t rgba8ui 2d 4x4\n"
                            "repeat 2\n"
                            "cu1 acquire data\n"
                            "cu1 stall 1ms\n"
                            "cu1 fill data[0:8] value=ab via=clear\n"
                            "cu1 release data\n"
                            "gl0 copy data -> t via=unpack\n"
                            "done\n"
                            "end\n";

typedef enum { UTF_8, UTF_16_LITTLE, UTF_16_BIG, ENCODING_COUNT } Encoding;

typedef struct {
    const char *before, *space, *line_end, *after; /* in Latin-1 */
    bool capitals, marked;
    Encoding encoding;
} Form;

static void put(Text *text, Encoding encoding, unsigned character) {
    char low = (char)character;
    char high = (char)(character >> 8);
    if (encoding != UTF_8)
        text_append(text, encoding == UTF_16_BIG ? (char[]){high, low} : (char[]){low, high}, 2);
    else if (character == 0xfeff)
        text_add(text, "\xef\xbb\xbf");
    else if (character >= 0x80)
        text_append(text, (char[]){(char)(0xc0 | character >> 6), (char)(0x80 | (low & 0x3f))}, 2);
    else
        text_append(text, &low, 1);
}

static void put_string(Text *text, Encoding encoding, const char *string) {
    for (; *string; string++)
        put(text, encoding, (unsigned char)*string);
}

static Text save(const char *source, Form form) {
    Text text = {0};
    if (form.marked)
        put(&text, form.encoding, 0xfeff);
    put_string(&text, form.encoding, form.before);
    for (; *source; source++) {
        if (*source == ' ')
            put_string(&text, form.encoding, form.space);
        else if (*source == '\n')
            put_string(&text, form.encoding, source[1] ? form.line_end : form.after);
        else
            put(&text, form.encoding, form.capitals ? toupper(*source) : *source);
    }
    return text;
}

static const char *pick(const char *const *choices, size_t count, size_t *number) {
    const char *choice = choices[*number % count];
    *number /= count;
    return choice;
}

static void every_mix_of_forms_means_the_same(void **state) {
    (void)state;
    static const char *const befores[] = {"", "\n \t\r\n", "# caf\xe9\r\n#end\n  "};
    static const char *const spaces[] = {" ", "\t", " \t  ", "\xa0"};
    static const char *const ends[] = {"\n", "\r\n", "\r", " \r\r\n\n\t", "# fill \xa9\n"};
    static const char *const afters[] = {"\n", "", "\r\n\r\n# bye", "\r\n\x1a"};
    Program wanted;
    assert_true(legality_parse(clean, strlen(clean), &wanted, NULL));
    for (size_t mix = 0;; mix++) {
        size_t rest = mix;
        Form form = {0};
        form.before = pick(befores, COUNT_OF(befores), &rest);
        form.space = pick(spaces, COUNT_OF(spaces), &rest);
        form.line_end = pick(ends, COUNT_OF(ends), &rest);
        form.after = pick(afters, COUNT_OF(afters), &rest);
        form.capitals = rest & 1U;
        form.marked = rest & 2U;
        form.encoding = (Encoding)(rest / 4);
        if (form.encoding == ENCODING_COUNT)
            break;
        Text text = save(clean, form);
        Program program;
        Error error;
        if (form.encoding != UTF_8 && !form.marked) {
            assert_false(parse_program(text.bytes, text.size, &program, &error));
            assert_non_null(strstr(error.message, "UTF-16 with no byte-order mark"));
            text_free(&text);
            continue;
        }
        EXPECT(parse_program(text.bytes, text.size, &program, &error), "mix %zu, line %u: %s", mix,
               error.line, error.message);
        EXPECT(programs_equal(&program, &wanted), "mix %zu means\n%s", mix, text_of(&program));
        assert_true(parse_has_header(text.bytes, text.size));
        assert_true(parse_looks_like_text(text.bytes, text.size));
        program_free(&program);
        text_free(&text);
    }
    program_free(&wanted);
}

static void lines_are_numbered_as_an_editor_shows_them(void **state) {
    (void)state;
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < COUNT_OF(ends) * ENCODING_COUNT; i++) {
        const char *end = ends[i % COUNT_OF(ends)];
        Form form = {"", " ", end, end, .marked = true, .encoding = (Encoding)(i / COUNT_OF(ends))};
        Text text = save("# one\n\nfencepost 1\n\ngl0 dance\nend\n", form);
        expect_refused(text.bytes, text.size, 5, "unknown step 'dance'");
        text_free(&text);
    }
}

static void invalid_utf16_is_refused_at_its_line(void **state) {
    (void)state;
    Text text = {0};
    put(&text, UTF_16_LITTLE, 0xfeff);
    put_string(&text, UTF_16_LITTLE, "fencepost 1\n# ");
    put(&text, UTF_16_LITTLE, 0xdc00);
    put_string(&text, UTF_16_LITTLE, "\nend\n");
    Program program;
    Error error;
    assert_false(parse_program(text.bytes, text.size, &program, &error));
    assert_int_equal(error.line, 2);
    assert_non_null(strstr(error.message, "not valid UTF-16"));
    text_free(&text);
}

static void a_damaged_program_is_not_taken_for_raw_bytes(void **state) {
    (void)state;
    const char *headless = strchr(clean, '\n');
    assert_false(parse_has_header(headless, strlen(headless)));
    assert_true(parse_looks_like_text(headless, strlen(headless)));
    Text wide = save(headless, (Form){"", " ", "\r\n", "", .marked = true, UTF_16_LITTLE});
    assert_true(parse_looks_like_text(wide.bytes, wide.size));
    text_free(&wide);
    assert_false(parse_looks_like_text((uint8_t[16]){0}, 16));
    assert_false(parse_looks_like_text((uint8_t[16]){'a', 0, 'b'}, 16));
    Random random = {1};
    for (int i = 0; i < 200; i++) {
        uint8_t bytes[128];
        fill_randomly(&random, bytes, sizeof bytes);
        assert_false(parse_looks_like_text(bytes, sizeof bytes));
        memcpy(bytes + 8, clean, 12);
        assert_true(parse_looks_like_text(bytes, sizeof bytes));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mix_of_forms_means_the_same),
        cmocka_unit_test(lines_are_numbered_as_an_editor_shows_them),
        cmocka_unit_test(invalid_utf16_is_refused_at_its_line),
        cmocka_unit_test(a_damaged_program_is_not_taken_for_raw_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
