#include "base/file.h"

#include "base/dir.h"
#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, Text *contents, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, 0, "cannot be opened: %s", strerror(errno));
    char block[1 << 16];
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        text_append(contents, block, size);
        total += size;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return error_set(error, 0, "cannot be read: %s", strerror(cause));
    if (total > limit)
        return error_set(error, 0, "is too large: the limit is %zu MiB", limit >> 20);
    return true;
}

char *file_folder_of(const char *path) {
    char *copy = memory_copy_string(path);
    char *folder = memory_copy_string(dirname(copy));
    free(copy);
    return folder;
}

/* Closes the file, after giving it the name if there is one. */
static bool fill(int file, const char *contents, bool durably, const char *name) {
    if (file < 0)
        return false;
    size_t left = strlen(contents);
    for (ssize_t size = 0; left && size >= 0; left -= MAX(size, 0), contents += MAX(size, 0))
        size = TEMP_FAILURE_RETRY(write(file, contents, left));
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file);
    bool written = !left && (!durably || fsync(file) == 0) &&
                   (!name || linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0);
    int error = errno;
    if (close(file) != 0)
        return false;
    errno = error;
    return written;
}

/* Where the file system can, the file has no name until it is whole. */
static bool create(const char *path, const char *contents, bool durably) {
    char *folder = file_folder_of(path);
    int nameless = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    free(folder);
    return fill(nameless, contents, durably, path) ||
           fill(open(path, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666), contents, durably,
                NULL);
}

static bool replace(const FileText *files, size_t count, bool durably, Error *error) {
    enum { CREATE, RENAME, CLEAR_UP, STAGE_COUNT };
    bool written = true;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count && written == (stage != CLEAR_UP); i++) {
            char *temporary = string_format("%s.%d.tmp", files[i].path, getpid());
            if (stage == CLEAR_UP)
                unlink(temporary);
            else if (stage == CREATE ? !create(temporary, files[i].contents, durably)
                                     : rename(temporary, files[i].path) != 0)
                written =
                    error_set(error, 0, "cannot write %s: %s", files[i].path, strerror(errno));
            free(temporary);
        }
    }
    return written;
}

bool file_write_together(const FileText *files, size_t count, Error *error) {
    if (!replace(files, count, true, error))
        return false;
    char *folder = file_folder_of(files->path);
    dir_sync_names(folder);
    free(folder);
    return true;
}

bool file_write(const char *path, const char *contents, Error *error) {
    return file_write_together(&(FileText){(char *)path, (char *)contents}, 1, error);
}

bool file_write_unsynced(const char *path, const char *contents, Error *error) {
    return replace(&(FileText){(char *)path, (char *)contents}, 1, false, error);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_folder(const char *path, Error *error) {
    char *partial = string_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (cause && !file_is_folder(partial))
            made = error_set(error, 0, "cannot make the folder %s: %s", partial, strerror(cause));
        *slash = '/';
    }
    free(partial);
    return made;
}

char *file_beside_executable(const char *relative) {
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable)
        fatal(
            "cannot find the running executable, as when it has been removed or replaced since it "
            "started, or /proc is not mounted: %s",
            strerror(errno));
    char *path = string_format("%s/%s", dirname(executable), relative);
    free(executable);
    return path;
}

char *file_find_shipped(const char *folder) {
    /* From PREFIX/bin/, from build/, and from a folder in build/. */
    static const char *const roots[] = {"../share/fencepost", "..", "../.."};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        char *root = file_beside_executable(roots[i]);
        char *path = string_format("%s/%s", root, folder);
        free(root);
        if (file_is_folder(path))
            return path;
        free(path);
    }
    return NULL;
}

size_t file_count_open(void) {
    glob_t found = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}
