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

static bool make_in(const char *folder, const char *name, Problem *problem) {
    char *path = string_format("%s/%s", folder, name);
    bool made = file_make_folder(path, problem);
    free(path);
    return made;
}

static bool is_whole_program(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    Text text = {0};
    Program program;
    bool whole = file_read(path, MAX_TEXT_SIZE, &text, NULL) &&
                 legality_parse(text_string(&text), text.size, &program, &(Problem){0});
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
                          Problem *problem) {
    char *from = string_format("%s/%s", workspace, name);
    Names names = folder_list(from, HASHES);
    bool moved = folder_sync_files(from, &names, problem);
    for (size_t i = 0; moved && i < names.count; i++) {
        touch(from, names.items[i]);
        moved = (doubtful && !is_whole_program(from, names.items[i])) ||
                folder_move(from, names.items[i], to, problem);
    }
    if (names.count)
        folder_sync_names(to);
    names_free(&names);
    free(from);
    return moved;
}

static bool admit_corpus(const char *out, const char *workspace, bool doubtful, Problem *problem) {
    char *corpus = string_format("%s/corpus", out);
    bool moved = move_programs(workspace, WORKSPACE_INCOMING, corpus, doubtful, problem);
    free(corpus);
    return moved;
}

/* One that is there already has had its second run, and may be what stops the machine. */
static bool keep_program(Workspace *workspace, const char *text, Problem *problem) {
    uint64_t hash = XXH64(text, strlen(text), 0);
    char *kept = string_format("%s/in-flight/%016" PRIx64 ".fp", workspace->out, hash);
    char *rerun = string_format("%s/" WORKSPACE_RERUN "/%016" PRIx64, workspace->path, hash);
    bool written = access(kept, F_OK) == 0 ||
                   (make_in(workspace->out, "in-flight", problem) &&
                    file_write(rerun, text, problem) && file_write(kept, text, problem));
    workspace->recovered++;
    free(kept);
    free(rerun);
    return written;
}

static bool take_over(Workspace *workspace, const char *dead, Problem *problem) {
    char *rerun = string_format("%s/" WORKSPACE_RERUN, workspace->path);
    Names journals = folder_list(dead, JOURNALS);
    folder_remove(dead, "reserve");
    bool taken = admit_corpus(workspace->out, dead, true, problem) &&
                 move_programs(dead, WORKSPACE_RERUN, rerun, true, problem);
    for (size_t i = 0; taken && i < journals.count; i++) {
        char *path = string_format("%s/%s", dead, journals.items[i]);
        Names programs = journal_read(path);
        for (size_t k = 0; taken && k < programs.count; k++)
            taken = keep_program(workspace, programs.items[k], problem);
        names_free(&programs);
        free(path);
    }
    names_free(&journals);
    free(rerun);
    return taken;
}

static void sweep(const char *folder) {
    Names leftovers = folder_list(folder, FILE_LEFTOVERS);
    for (size_t i = 0; i < leftovers.count; i++)
        folder_remove(folder, leftovers.items[i]);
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
    Names names = folder_list(findings, "*");
    for (size_t i = 0; i < names.count; i++) {
        char *folder = string_format("%s/%s", findings, names.items[i]);
        int lock = folder_lock(folder);
        sweep(folder);
        folder_unlock(lock);
        free(folder);
    }
    names_free(&names);
    free(findings);
}

static bool recover(Workspace *workspace, const char *running, Problem *problem) {
    Names names = folder_list(running, "[0-9]*");
    bool recovered = true;
    for (size_t i = 0; recovered && i < names.count; i++) {
        char *other = string_format("%s/%s", running, names.items[i]);
        int owner = strcmp(names.items[i], workspace->name) != 0 ? open_in(other, "owner") : -1;
        if (owner >= 0 && flock(owner, LOCK_EX | LOCK_NB) == 0) {
            sweep_all(workspace->out);
            recovered = take_over(workspace, other, problem);
            if (recovered)
                folder_remove(running, names.items[i]);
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

static bool claim(Workspace *workspace, Problem *problem) {
    if (!make_in(workspace->path, WORKSPACE_INCOMING, problem) ||
        !make_in(workspace->path, WORKSPACE_RERUN, problem))
        return false;
    workspace->owner = open_in(workspace->path, "owner");
    if (workspace->owner >= 0)
        flock(workspace->owner, LOCK_EX | LOCK_NB);
    return (workspace->owner >= 0 && dprintf(workspace->owner, "%s\n", workspace->name) > 0) ||
           refuse(problem, 0, "cannot write %s/owner: %s", workspace->path, strerror(errno));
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

bool workspace_open(Workspace *workspace, const char *out, Problem *problem) {
    char *running = string_format("%s/running", out);
    int lock = folder_lock(out);
    *workspace = (Workspace){out, .owner = -1};
    choose_name(workspace);
    workspace->path = string_format("%s/%s", running, workspace->name);
    bool opened = claim(workspace, problem) && recover(workspace, running, problem);
    if (opened)
        hold_reserve(workspace);
    folder_sync_names(running);
    folder_sync_names(out);
    folder_unlock(lock);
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

bool workspace_sync(const Workspace *workspace, Problem *problem) {
    Names journals = folder_list(workspace->path, JOURNALS);
    bool synced = folder_sync_files(workspace->path, &journals, problem);
    folder_sync_names(workspace->path);
    names_free(&journals);
    return synced && admit_corpus(workspace->out, workspace->path, false, problem);
}

void workspace_free_reserve(const Workspace *workspace) {
    folder_remove(workspace->path, "reserve");
}

bool workspace_has_leftovers(const Workspace *workspace) {
    char *rerun = string_format("%s/" WORKSPACE_RERUN, workspace->path);
    Names journals = folder_list(workspace->path, JOURNALS);
    Names waiting = folder_list(rerun, "*");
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
    int lock = folder_lock(workspace->out);
    workspace_free_reserve(workspace);
    if (workspace->owner >= 0)
        close(workspace->owner);
    if (!workspace_has_leftovers(workspace))
        folder_remove(running, workspace->name);
    rmdir(running);
    folder_unlock(lock);
    free(running);
    free(workspace->path);
    workspace->path = NULL;
}
