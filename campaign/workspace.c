#include "campaign/workspace.h"

#include "base/dir.h"
#include "base/file.h"
#include "oracle/legality/legality.h"
#include "runner/ipc/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum { RESERVE_SIZE = 512 << 10 };

#define JOURNALS "worker-*.txt"
/* Programs here are named by a hash, which the files of a write in progress do not end in. */
#define HASHES "*[0-9a-f]"

static int open_in(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    return file;
}

static bool make_in(const char *folder, const char *name, Error *error) {
    char *path = string_format("%s/%s", folder, name);
    bool made = file_make_folder(path, error);
    free(path);
    return made;
}

static bool is_whole_program(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    Text text = {0};
    Program program;
    bool whole = file_read(path, MAX_TEXT_SIZE, &text, NULL) &&
                 legality_parse(text_string(&text), text.size, &program, &(Error){0});
    if (whole)
        program_free(&program);
    text_free(&text);
    free(path);
    return whole;
}

/* The libFuzzer of another campaign takes up only files that are newer than its last look. */
static void touch(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    utimensat(AT_FDCWD, path, NULL, 0);
    free(path);
}

/* Moves the programs of one of a workspace's folders. After a power cut, some may be damaged. */
static bool move_programs(const char *workspace, const char *name, const char *to, bool doubtful,
                          Error *error) {
    char *from = string_format("%s/%s", workspace, name);
    Names names = dir_list(from, HASHES);
    bool moved = dir_sync_files(from, &names, error);
    for (size_t i = 0; moved && i < names.count; i++) {
        touch(from, names.items[i]);
        moved = (doubtful && !is_whole_program(from, names.items[i])) ||
                dir_move(from, names.items[i], to, error);
    }
    if (names.count)
        dir_sync_names(to);
    names_free(&names);
    free(from);
    return moved;
}

static bool admit_corpus(const char *out, const char *workspace, bool doubtful, Error *error) {
    char *corpus = string_format("%s/corpus", out);
    bool moved = move_programs(workspace, WORKSPACE_INCOMING, corpus, doubtful, error);
    free(corpus);
    return moved;
}

/* One that is there already has had its second run, and may be what stops the machine. */
static bool keep_program(Workspace *workspace, const char *text, Error *error) {
    uint64_t hash = XXH64(text, strlen(text), 0);
    char *kept = string_format("%s/in-flight/%016" PRIx64 ".fp", workspace->out, hash);
    char *rerun = string_format("%s/" WORKSPACE_RERUN "/%016" PRIx64, workspace->path, hash);
    bool written = access(kept, F_OK) == 0 ||
                   (make_in(workspace->out, "in-flight", error) && file_write(rerun, text, error) &&
                    file_write(kept, text, error));
    workspace->recovered++;
    free(kept);
    free(rerun);
    return written;
}

static bool take_over(Workspace *workspace, const char *dead, Error *error) {
    char *rerun = string_format("%s/" WORKSPACE_RERUN, workspace->path);
    Names journals = dir_list(dead, JOURNALS);
    dir_remove(dead, "reserve");
    bool taken = admit_corpus(workspace->out, dead, true, error) &&
                 move_programs(dead, WORKSPACE_RERUN, rerun, true, error);
    for (size_t i = 0; taken && i < journals.count; i++) {
        char *path = string_format("%s/%s", dead, journals.items[i]);
        Names programs = journal_read(path);
        for (size_t k = 0; taken && k < programs.count; k++)
            taken = keep_program(workspace, programs.items[k], error);
        names_free(&programs);
        free(path);
    }
    names_free(&journals);
    free(rerun);
    return taken;
}

static void sweep(const char *folder) {
    Names leftovers = dir_list(folder, FILE_LEFTOVERS);
    for (size_t i = 0; i < leftovers.count; i++)
        dir_remove(folder, leftovers.items[i]);
    names_free(&leftovers);
}

/* Whoever writes in these folders holds the lock of `out`, as we do, or the finding's. */
static void sweep_all(const char *out) {
    static const char *const shared[] = {".", "campaigns", "history", "in-flight"};
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        char *folder = string_format("%s/%s", out, shared[i]);
        sweep(folder);
        free(folder);
    }
    char *findings = string_format("%s/findings", out);
    Names names = dir_list(findings, "*");
    for (size_t i = 0; i < names.count; i++) {
        char *folder = string_format("%s/%s", findings, names.items[i]);
        int lock = dir_lock(folder);
        sweep(folder);
        dir_unlock(lock);
        free(folder);
    }
    names_free(&names);
    free(findings);
}

static bool recover(Workspace *workspace, const char *running, Error *error) {
    Names names = dir_list(running, "[0-9]*");
    bool recovered = true;
    for (size_t i = 0; recovered && i < names.count; i++) {
        char *other = string_format("%s/%s", running, names.items[i]);
        int owner = strcmp(names.items[i], workspace->name) != 0 ? open_in(other, "owner") : -1;
        if (owner >= 0 && flock(owner, LOCK_EX | LOCK_NB) == 0) {
            sweep_all(workspace->out);
            recovered = take_over(workspace, other, error);
            if (recovered)
                dir_remove(running, names.items[i]);
        }
        if (owner >= 0)
            close(owner);
        free(other);
    }
    names_free(&names);
    return recovered;
}

static bool is_taken(const Workspace *workspace) {
    char *live = string_format("%s/running/%s", workspace->out, workspace->name);
    char *ended = string_format("%s/campaigns/%s.json", workspace->out, workspace->name);
    bool taken = access(live, F_OK) == 0 || access(ended, F_OK) == 0;
    free(live);
    free(ended);
    return taken;
}

/* Containers that share a folder may also share a host name and a process number. */
static void choose_name(Workspace *workspace) {
    char host[40] = "";
    char stamp[24];
    gethostname(host, sizeof host - 1);
    host[strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-")] = '\0';
    time_t now = time(NULL);
    do {
        strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
        snprintf(workspace->name, sizeof workspace->name, "%s-%s-%d", stamp, host, getpid());
        now++;
    } while (is_taken(workspace));
}

static bool claim(Workspace *workspace, Error *error) {
    if (!make_in(workspace->path, WORKSPACE_INCOMING, error) ||
        !make_in(workspace->path, WORKSPACE_RERUN, error))
        return false;
    workspace->owner = open_in(workspace->path, "owner");
    if (workspace->owner >= 0)
        flock(workspace->owner, LOCK_EX | LOCK_NB);
    return (workspace->owner >= 0 && dprintf(workspace->owner, "%s\n", workspace->name) > 0) ||
           error_set(error, 0, "cannot write %s/owner: %s", workspace->path, strerror(errno));
}

/* Without room for it, the first write that matters says that the disk is full. */
static void hold_reserve(const Workspace *workspace) {
    int reserve = open_in(workspace->path, "reserve");
    if (reserve < 0)
        return;
    if (posix_fallocate(reserve, 0, RESERVE_SIZE) != 0)
        workspace_free_reserve(workspace);
    close(reserve);
}

bool workspace_open(Workspace *workspace, const char *out, Error *error) {
    char *running = string_format("%s/running", out);
    int lock = dir_lock(out);
    *workspace = (Workspace){out, .owner = -1};
    choose_name(workspace);
    workspace->path = string_format("%s/%s", running, workspace->name);
    bool opened = claim(workspace, error) && recover(workspace, running, error);
    if (opened)
        hold_reserve(workspace);
    dir_sync_names(running);
    dir_sync_names(out);
    dir_unlock(lock);
    free(running);
    return opened;
}

char *workspace_journal(const Workspace *workspace, uint32_t job) {
    return string_format("%s/worker-%u.txt", workspace->path, job);
}

void workspace_drop_journal(const Workspace *workspace, uint32_t job) {
    char *path = workspace_journal(workspace, job);
    unlink(path);
    free(path);
}

bool workspace_sync(const Workspace *workspace, Error *error) {
    Names journals = dir_list(workspace->path, JOURNALS);
    bool synced = dir_sync_files(workspace->path, &journals, error);
    dir_sync_names(workspace->path);
    names_free(&journals);
    return synced && admit_corpus(workspace->out, workspace->path, false, error);
}

void workspace_free_reserve(const Workspace *workspace) {
    dir_remove(workspace->path, "reserve");
}

bool workspace_has_leftovers(const Workspace *workspace) {
    char *rerun = string_format("%s/" WORKSPACE_RERUN, workspace->path);
    Names journals = dir_list(workspace->path, JOURNALS);
    Names waiting = dir_list(rerun, "*");
    bool has = journals.count || waiting.count;
    names_free(&journals);
    names_free(&waiting);
    free(rerun);
    return has;
}

void workspace_close(Workspace *workspace) {
    if (!workspace->path)
        return;
    char *running = file_folder_of(workspace->path);
    int lock = dir_lock(workspace->out);
    workspace_free_reserve(workspace);
    if (workspace->owner >= 0)
        close(workspace->owner);
    if (!workspace_has_leftovers(workspace))
        dir_remove(running, workspace->name);
    rmdir(running);
    dir_unlock(lock);
    free(running);
    free(workspace->path);
    workspace->path = NULL;
}
