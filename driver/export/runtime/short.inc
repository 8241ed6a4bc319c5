/* What only the short form uses. */

//: END
#define END(code, ...) (dprintf(STDOUT_FILENO, __VA_ARGS__), _exit(code))

//: randomize
static void randomize(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = rand();
}

//: expect
static void expect(const char *of, const uint8_t *actual, const uint8_t *wanted, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (actual[i] != wanted[i])
            END(1, "FAIL: byte %zu read of %s: expected %x, got %x\n", i, of, wanted[i], actual[i]);
}
