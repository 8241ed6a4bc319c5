#include "base/file.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, Text *contents, Problem *problem) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return refuse(problem, 0, "cannot be opened: %s", strerror(errno));
    char block[1 << 16];
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        text_append(contents, block, size);
        total += size;
    }
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return refuse(problem, 0, "cannot be read: %s", strerror(error));
    if (total > limit)
        return refuse(problem, 0, "is too large: the limit is %zu MiB", limit >> 20);
    return true;
}

static bool write_durably(const char *path, const char *contents) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = fputs(contents, file) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0;
    int error = errno;
    if (fclose(file) != 0)
        return false;
    errno = error;
    return written;
}

bool file_write(const char *path, const char *contents, Problem *problem) {
    char *temporary = string_format("%s.%d.tmp", path, getpid());
    bool written = write_durably(temporary, contents) && rename(temporary, path) == 0;
    if (!written) {
        refuse(problem, 0, "cannot write %s: %s", path, strerror(errno));
        unlink(temporary);
    }
    free(temporary);
    return written;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_folder(const char *path, Problem *problem) {
    char *partial = string_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int error = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (error && !file_is_folder(partial))
            made = refuse(problem, 0, "cannot make the folder %s: %s", partial, strerror(error));
        *slash = '/';
    }
    free(partial);
    return made;
}

char *file_beside_executable(const char *relative) {
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable)
        fatal("cannot find the running executable (is /proc mounted?): %s", strerror(errno));
    char *path = string_format("%s/%s", dirname(executable), relative);
    free(executable);
    return path;
}

size_t file_count_open(void) {
    glob_t found = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}
