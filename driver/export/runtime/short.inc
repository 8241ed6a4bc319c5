/* What only the short form uses. END prints with no buffer, and so takes no memory: the driver may
 * have damaged the heap, or crashed with its lock held. */

//: END
#define END(code, ...) (setbuf(stdout, NULL), printf(__VA_ARGS__), _exit(code))

//: apply_kernel
/* What the shader or kernel does to each element of `width` bytes. */
static void apply_kernel(uint8_t *bytes, size_t size, char sign, uint32_t constant, int width) {
    for (size_t i = 0; i < size; i += width) {
        uint64_t value = 0;
        memcpy(&value, bytes + i, width);
        value = sign == '+' ? value + constant : value ^ constant;
        memcpy(bytes + i, &value, width);
    }
}

//: expect
static void expect(const char *of, const uint8_t *actual, const uint8_t *wanted, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (actual[i] != wanted[i])
            END(1, "FAIL: byte %zu read of %s: expected %x, got %x\n", i, of, wanted[i], actual[i]);
}
