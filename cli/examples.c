#include "cli/examples.h"

#include "base/memory.h"

#include <string.h>

// clang-format off
static const char *const examples[][2] = {
    {"doctor",   "  fencepost doctor --cuda-device 1\n"},
    {"fuzz",     "  fencepost fuzz --time 8h --out night\n"
                 "  fencepost fuzz --time 10m --bridge cuda-gl --focus copy+image\n"},
    {"soak",     "  fencepost soak --time 3d --devices all --out soak\n"},
    {"replay",   "  fencepost replay out/findings/ID --rule-out 1e-4\n"
                 "  fencepost replay --gate --junit gate.xml corpus/suite corpus/regressions\n"},
    {"minimize", "  fencepost minimize out/findings/ID --time 5m\n"},
    {"export",   "  fencepost export out/findings/ID -o bug.c\n"},
    {"report",   "  fencepost report night\n"
                 "  fencepost report night --expect-devices 8 --min-time 8h\n"},
    {"show",     "  fencepost show out/findings/ID --numbered\n"},
    {"merge",    "  fencepost merge monday tuesday --out week\n"},
    {"selftest", "  fencepost selftest --bridge cl-host --time 10s\n"},
    {"bench",    "  fencepost bench --measure soak,frames --json\n"},
};
// clang-format on

const char *examples_of(const char *command) {
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        if (strcmp(examples[i][0], command) == 0)
            return examples[i][1];
    return "";
}
