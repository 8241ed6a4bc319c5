/* The data of a run, and what each step must do to it. */

//: make_pattern
enum { PATTERN_INITIAL, PATTERN_POISON, PATTERN_FILL };

/* Bytes that depend on the run, on what they are for and on their position. */
static void make_pattern(uint8_t *bytes, size_t size, int purpose, uint64_t writer) {
    uint64_t key = mix(mix(salt, (uint64_t)purpose), writer);
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word = ((uint32_t)(i / 4) + (uint32_t)key) * 0x9e3779b1U;
        word = (word ^ word >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6bU;
        word ^= word >> 16;
        memcpy(bytes + i, &word, size - i < 4 ? size - i : 4);
    }
}

//: repeat_bytes
static void repeat_bytes(uint8_t *bytes, size_t size, const char *unit, size_t unit_size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)unit[i % unit_size];
}

//: make_opposite
/* So that a read which skips some bytes cannot pass. */
static void make_opposite(uint8_t *bytes, const uint8_t *expected, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)~expected[i];
}

//: copy_rows
static void copy_rows(uint8_t *target, size_t target_pitch, const uint8_t *source,
                      size_t source_pitch, size_t size, size_t count) {
    for (size_t row = 0; row < count; row++)
        memcpy(target + row * target_pitch, source + row * source_pitch, size);
}

//: Rows
/* A part of an object's expected bytes: `count` rows of `size`, `pitch` apart, from `start` on.
 * After each `height` rows comes a `gap`. */
typedef struct {
    uint8_t *object;
    size_t start, size, count, pitch, height, gap;
} Rows;

//: range
static Rows range(uint8_t *object, size_t start, size_t size) {
    return (Rows){object, start, size, 1, size, 1, 0};
}

//: rectangle
static Rows rectangle(uint8_t *object, size_t start, size_t size, size_t count, size_t pitch) {
    return (Rows){object, start, size, count, pitch, count, 0};
}

//: layers
static Rows layers(uint8_t *object, size_t start, size_t size, size_t count, size_t pitch,
                   size_t height, size_t gap) {
    return (Rows){object, start, size, count, pitch, height, gap};
}

//: byte_of
static uint8_t *byte_of(Rows rows, size_t index) {
    size_t row = index / rows.size, gaps = rows.gap ? row / rows.height * rows.gap : 0;
    return rows.object + rows.start + row * rows.pitch + gaps + index % rows.size;
}

//: expect_fill
/* The data repeats, if there is less of it than of the target. */
static void expect_fill(Rows target, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < target.size * target.count; i++)
        *byte_of(target, i) = bytes[i % size];
}

//: expect_copy
static void expect_copy(Rows target, Rows source) {
    uint8_t *bytes = allocate(source.size * source.count);
    for (size_t i = 0; i < source.size * source.count; i += source.size)
        memcpy(bytes + i, byte_of(source, i), source.size);
    for (size_t i = 0; i < target.size * target.count; i += target.size)
        memcpy(byte_of(target, i), bytes + i, target.size);
    free(bytes);
}

//: Grid expect_sample
typedef struct {
    size_t width, height, texel_size;
} Grid;

/* Each texel takes bytes from `skipped` into the source's texel that is at the same place. */
static void expect_sample(Rows target, Grid to, Rows source, Grid from, size_t skipped) {
    for (size_t i = 0; i < to.width * to.height; i++) {
        size_t x = i % to.width * from.width / to.width, y = i / to.width * from.height / to.height;
        memcpy(byte_of(target, i * to.texel_size),
               byte_of(source, (y * from.width + x) * from.texel_size + skipped), to.texel_size);
    }
}

//: expect_kernel
static void expect_kernel(Rows target, char operation, uint32_t constant, size_t width) {
    for (size_t i = 0; i < target.size * target.count; i += width) {
        uint64_t value = 0;
        memcpy(&value, byte_of(target, i), width);
        value = operation == '+' ? value + constant : value ^ constant;
        memcpy(byte_of(target, i), &value, width);
    }
}

//: expect_float_sum
/* Only normal numbers are exact on every device, so the kernel leaves the rest as they are. */
static void expect_float_sum(Rows target, uint32_t constant) {
    for (size_t i = 0; i < target.size * target.count; i += sizeof(float)) {
        float value = 0;
        memcpy(&value, byte_of(target, i), sizeof value);
        if (isnormal(value))
            memcpy(byte_of(target, i), &(float){value + (float)constant}, sizeof value);
    }
}

//: compare
static void compare(const char *what, Rows expected, const uint8_t *actual) {
    size_t size = expected.size * expected.count, wrong = 0, first = 0, row = 0;
    char window[2][16 * 3 + 1];
    while (row < expected.count && !memcmp(byte_of(expected, row * expected.size),
                                           actual + row * expected.size, expected.size))
        row++;
    if (row == expected.count)
        return;
    for (size_t i = size; i-- > 0;)
        if (actual[i] != *byte_of(expected, i))
            wrong++, first = i;
    for (size_t i = 0; i < 16 && first + i < size; i++) {
        snprintf(window[0] + 3 * i, 4, " %02x", *byte_of(expected, first + i));
        snprintf(window[1] + 3 * i, 4, " %02x", actual[first + i]);
    }
    end_with(BUG_SHOWS, "%s\n  %zu of %zu bytes are wrong, from byte %td of the object:\n"
                        "  expected%s\n  actual  %s",
             what, wrong, size, byte_of(expected, first) - expected.object, window[0], window[1]);
}
