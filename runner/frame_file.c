#include "runner/frame_file.h"

#include "program/frames.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_file(int file, uint64_t needed, Program *program, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, 0, "is not a regular file");
    if ((uint64_t)status.st_size < needed)
        return error_set(error, 0,
                         "is too short: it has %" PRIu64
                         " bytes, and the program's frames take %" PRIu64,
                         (uint64_t)status.st_size, needed);
    void *bytes = mmap(NULL, needed, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return error_set(error, 0, "cannot be read: %s", strerror(errno));
    program->frame_file = bytes;
    return true;
}

bool frame_file_attach(const char *path, Program *program, Error *error) {
    uint64_t needed = frame_file_size(program);
    if (!needed)
        return error_set(error, 0, "is of no use: the program fills no whole frame");
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return error_set(error, 0, "cannot be read: %s", strerror(errno));
    bool mapped = map_file(file, needed, program, error);
    close(file);
    return mapped;
}
