/* fencepost show */
#include "cli/common/options.h"
#include "finding/input.h"
#include "program/print.h"

#include <stdio.h>

static Status show(const Options *options) {
    Input input;
    if (!input_load(options->inputs[0], &input)) {
        input_free(&input);
        return STATUS_BAD_INPUT;
    }
    if (input.raw) {
        Capabilities capabilities =
            capabilities_restrict(capabilities_unlimited(), options_bridges(options));
        input_decode((const uint8_t *)input.bytes.bytes, input.bytes.size, &capabilities,
                     &input.program);
        complain(STATUS_CLEAN,
                 "%s is raw bytes, decoded here for a device that can do everything; a real one "
                 "may give another program",
                 input.path);
    }
    Text text = {0};
    (options->given & FLAG(NUMBERED) ? print_numbered_program : print_program)(&input.program,
                                                                               &text);
    fputs(text.bytes, stdout);
    text_free(&text);
    input_free(&input);
    return STATUS_CLEAN;
}

const Command show_command = {
    .name = "show",
    .summary = "Check that a program is legal, and print it in canonical form. Needs no driver.",
    .examples = "  fencepost show out/findings/ID --numbered\n",
    .flags = FLAG(NUMBERED) | FLAG(BRIDGE),
    .min_inputs = 1,
    .max_inputs = 1,
    .run = show,
};
