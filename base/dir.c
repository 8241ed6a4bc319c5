#include "base/dir.h"

#include "base/file.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

Names dir_list(const char *path, const char *pattern) {
    Names names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (*entries[i]->d_name != '.' && fnmatch(pattern, entries[i]->d_name, 0) == 0)
            LIST_ADD(names, memory_copy_string(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

void names_add_once(Names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return;
    LIST_ADD(*names, memory_copy_string(name));
}

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (Names){0};
}

/* Network file systems pass a file's lock on to other machines, but may keep a folder's local. */
static bool is_on_network(int folder) {
    static const uint32_t types[] = {
        0x00006969 /* NFS */,    0x0bd00bd0 /* Lustre */, 0x47504653 /* GPFS */,
        0x19830326 /* BeeGFS */, 0x00c36400 /* Ceph */,   0xff534d42 /* CIFS */,
        0xfe534d42 /* SMB2 */,   0x65735546 /* FUSE */,
    };
    struct statfs system = {0};
    bool is_one = false;
    fstatfs(folder, &system);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        is_one |= (uint32_t)system.f_type == types[i];
    return is_one;
}

static int open_lock(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int file = lock >= 0 && is_on_network(lock)
                   ? openat(lock, ".lock", O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (file >= 0) {
        close(lock);
        lock = file;
    }
    return lock;
}

bool dir_try_lock(const char *path, int *lock) {
    *lock = open_lock(path);
    if (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    close(*lock);
    return false;
}

int dir_lock(const char *path) {
    int lock = open_lock(path);
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) != 0 &&
        !atomic_flag_test_and_set(&warned))
        complain(STATUS_CLEAN, "cannot lock %s: %s; run only one command at a time on this folder",
                 path, strerror(errno));
    return lock;
}

void dir_unlock(int lock) {
    if (lock >= 0)
        close(lock);
}

/* Some file systems refuse to sync a folder, and then there is nothing more to be done. */
void dir_sync_names(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    fsync(folder);
    close(folder);
}

static bool sync_file(const char *folder, const char *name, bool waits, Error *error) {
    char *path = string_format("%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (file >= 0 && (!waits || fsync(file) == 0 || errno == EINVAL)) ||
                  errno == ENOENT ||
                  error_set(error, 0, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0 && !waits)
        sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (file >= 0)
        close(file);
    free(path);
    return synced;
}

/* With every write started first, one commit of the file system's journal covers them all. */
bool dir_sync_files(const char *path, const Names *names, Error *error) {
    bool synced = true;
    for (int waits = 0; waits < 2; waits++)
        for (size_t i = 0; synced && i < names->count; i++)
            synced = sync_file(path, names->items[i], waits, error);
    return synced;
}

bool dir_sync(const char *path, Error *error) { // NOLINT(misc-no-recursion)
    Names names = dir_list(path, "*");
    bool synced = true;
    for (size_t i = 0; synced && i < names.count; i++) {
        char *inner = string_format("%s/%s", path, names.items[i]);
        synced = !file_is_folder(inner) || dir_sync(inner, error);
        free(inner);
    }
    synced = synced && dir_sync_files(path, &names, error);
    dir_sync_names(path);
    names_free(&names);
    return synced;
}

bool dir_move(const char *from, const char *name, const char *to, Error *error) {
    char *source = string_format("%s/%s", from, name);
    char *target = string_format("%s/%s", to, name);
    bool moved = rename(source, target) == 0 || (errno == ENOENT && file_is_folder(to)) ||
                 error_set(error, 0, "cannot write %s: %s", target, strerror(errno));
    free(source);
    free(target);
    return moved;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)),
                        struct FTW *place __attribute__((unused))) {
    remove(path);
    return 0;
}

void dir_remove(const char *path, const char *name) {
    enum { DESCRIPTORS = 8 };
    char *inner = string_format("%s/%s", path, name);
    nftw(inner, remove_entry, DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
    free(inner);
}
