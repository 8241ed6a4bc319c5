/* Stands in for a power cut, which keeps a rename but not the data that was never synced. With the
 * fault power-cut, a file that gets its place in out/ unsynced is emptied. */
#include "tests/faults/faults.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SYNCED = 1 << 14 };

static struct stat synced[MAX_SYNCED];
static size_t synced_count;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int fsync(int file) {
    if (fault_is("power-cut"))
        fstat(file, &synced[synced_count++ % MAX_SYNCED]);
    return REAL(fsync)(file);
}

static int cut(const char *path, const struct stat *status, int kind) {
    for (size_t i = 0; i < synced_count && i < MAX_SYNCED; i++)
        if (synced[i].st_ino == status->st_ino && synced[i].st_size == status->st_size)
            return 0;
    return kind == FTW_F ? truncate(path, 0) : 0;
}

int rename(const char *from, const char *to) {
    if (fault_is("power-cut") && strncmp(to, "out/", 4) == 0 && !strstr(to, "/running/"))
        ftw(from, cut, 8);
    return REAL(rename)(from, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
