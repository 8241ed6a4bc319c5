#include "triage/input.h"

#include "base/file.h"
#include "base/memory.h"
#include "generator/generate.h"
#include "oracle/legality.h"
#include "program/parse.h"

#include <stdlib.h>
#include <xxhash.h>

bool input_load(const char *path, Input *input) {
    Problem problem;
    *input = (Input){file_is_folder(path) ? string_format("%s/program.fp", path)
                                          : memory_copy_string(path)};
    char *batch = string_format("%s/batch", path);
    input->ran_in_batch = file_is_folder(batch);
    free(batch);
    program_init(&input->program);
    bool loaded = file_read(input->path, MAX_TEXT_SIZE, &input->bytes, &problem);
    const char *bytes = text_string(&input->bytes);
    input->raw = loaded && input->bytes.size && !parse_has_header(bytes, input->bytes.size) &&
                 !parse_looks_like_text(bytes, input->bytes.size);
    loaded = loaded &&
             (input->raw || legality_parse(bytes, input->bytes.size, &input->program, &problem));
    if (!loaded)
        problem_report(&problem, input->path);
    return loaded;
}

void input_salt(const uint8_t *bytes, size_t size, Program *program) {
    if (!program->has_salt)
        program->salt = XXH64(bytes, size, 0);
    program->has_salt = true;
}

void input_decode(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                  Program *program) {
    generate_from_bytes(bytes, size, capabilities, program);
    input_salt(bytes, size, program);
}

void input_free(Input *input) {
    free(input->path);
    text_free(&input->bytes);
    program_free(&input->program);
}
