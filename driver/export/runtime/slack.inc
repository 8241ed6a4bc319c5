/* Where the specifications allow more than one result. */

//: SLACK_ANY
/* Each expected byte has a slack: the driver's may be greater by up to that much, modulo 256. */
enum { SLACK_ANY = 255 };

//: Channel RAW SNORM8 SNORM16 FLOAT16 FLOAT32
typedef enum { RAW, SNORM8, SNORM16, FLOAT16, FLOAT32 } Channel;

//: allow_nothing
static void allow_nothing(Rows slack) {
    for (size_t i = 0; i < slack.size * slack.count; i++)
        *byte_of(slack, i) = 0;
}

//: allow_anything
/* Nothing has been written there. */
static void allow_anything(Rows slack) {
    for (size_t i = 0; i < slack.size * slack.count; i++)
        *byte_of(slack, i) = SLACK_ANY;
}

//: is_fragile
/* The SNORM minimum, and any float but +0 and the normal numbers, need not survive a conversion. */
static int is_fragile(Channel channel, uint32_t bits) {
    uint32_t exponent = channel == FLOAT16 ? 0x7c00U : 0x7f800000U;
    if (channel == SNORM8 || channel == SNORM16)
        return bits == (channel == SNORM8 ? 0x80U : 0x8000U);
    return bits && (!(bits & exponent) || (bits & exponent) == exponent);
}

//: allow_conversion
static void allow_conversion(Rows expected, Rows slack, Channel channel) {
    size_t width = channel == SNORM8 ? 1 : channel == FLOAT32 ? 4 : 2;
    for (size_t i = 0; i < expected.size * expected.count && channel != RAW; i += width) {
        uint8_t *bytes = byte_of(expected, i), *loose = byte_of(slack, i);
        uint32_t own = 0, all_slack = 0;
        memcpy(&own, bytes, width);
        memcpy(&all_slack, loose, width);
        int fragile = memchr(loose, SLACK_ANY, width) != NULL;
        for (unsigned raised = 0; raised < (all_slack ? 1U << width : 1U); raised++) {
            uint32_t bits = 0;
            for (size_t j = 0; j < width; j++)
                bits |= (uint32_t)(uint8_t)(bytes[j] + (raised >> j & loose[j] & 1U)) << 8 * j;
            fragile |= is_fragile(channel, bits);
        }
        /* The minimum and its neighbour are both -1.0, which is written as the neighbour. */
        if (channel <= SNORM16 && is_fragile(channel, own) && all_slack <= 1)
            *loose = 1;
        else if (fragile)
            memset(loose, SLACK_ANY, width);
    }
}

//: allow_mixing
/* A kernel mixes the bytes of each element. */
static void allow_mixing(Rows slack, size_t width) {
    for (size_t i = 0; i < slack.size * slack.count; i++)
        if (*byte_of(slack, i))
            memset(byte_of(slack, i - i % width), SLACK_ANY, width);
}

//: allow_rounding
/* Each channel was written as a value between its bits and the next. It becomes either, or with
 * `surely_up` the next. */
static void allow_rounding(Rows expected, Rows slack, size_t width, uint32_t greatest,
                           int surely_up) {
    for (size_t i = 0; i < expected.size * expected.count; i += width) {
        uint32_t next = 0;
        memcpy(&next, byte_of(expected, i), width);
        next += next != greatest;
        if (surely_up)
            memcpy(byte_of(expected, i), &next, width);
        for (size_t j = 0; j < width; j++)
            *byte_of(slack, i + j) |= *byte_of(expected, i + j) != (uint8_t)(next >> 8 * j);
    }
}

//: compare_with_slack
/* `read_as` says how the read itself converts. */
static void compare_with_slack(const char *what, Rows expected, Rows slack, Channel read_as,
                               const uint8_t *actual) {
    size_t size = expected.size * expected.count;
    Rows allowed = expected, loose = slack;
    size_t end = (size_t)(byte_of(expected, size - 1) - expected.object) + 1;
    allowed.object = allocate(end);
    loose.object = allocate(end);
    expect_copy(allowed, expected);
    expect_copy(loose, slack);
    allow_conversion(allowed, loose, read_as);
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)(actual[i] - *byte_of(allowed, i)) <= *byte_of(loose, i))
            *byte_of(allowed, i) = actual[i];
    compare(what, allowed, actual);
    free(allowed.object);
    free(loose.object);
}
