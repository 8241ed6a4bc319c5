/* A fuzzing engine other than libFuzzer, for LIB_FUZZING_ENGINE. Like AFL++'s, it takes every
 * argument that is left after LLVMFuzzerInitialize for a file to run. */
#include "fuzzers/mutator.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t data[MAX_INPUT_SIZE];
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rbe");
        if (!file) {
            perror(argv[i]);
            return 2;
        }
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
        printf("ran %s\n", argv[i]);
    }
    return 0;
}
