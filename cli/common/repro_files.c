#include "cli/common/repro_files.h"

#include "base/file.h"
#include "base/process.h"
#include "base/status.h"
#include "triage/store/finding_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_newer(const char *folder, const char *name, const char *other_name) {
    char *path = string_format("%s/%s", folder, name);
    char *other = string_format("%s/%s", folder, other_name);
    struct stat a;
    struct stat b;
    bool newer = stat(path, &a) == 0 && stat(other, &b) == 0 &&
                 (a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                       : a.st_mtim.tv_nsec >= b.st_mtim.tv_nsec);
    free(path);
    free(other);
    return newer;
}

Names repro_files_list_due(const char *path, bool keeps_current) {
    char *findings = string_format("%s/findings", path);
    Names ids = dir_list(findings, "*");
    Names folders = {0};
    for (size_t i = 0; i < ids.count; i++) {
        char *folder = string_format("%s/%s", findings, ids.items[i]);
        json_t *json = finding_store_read(folder);
        if (json && !json_is_true(json_object_get(json, "known")) &&
            !(keeps_current && is_newer(folder, REPRO_FILE, "program.fp")))
            LIST_ADD(folders, memory_copy_string(folder));
        json_decref(json);
        free(folder);
    }
    names_free(&ids);
    free(findings);
    return folders;
}

static void export_finding(const char *folder) {
    char *command = file_beside_executable("fencepost");
    char *input = string_format("%s%s", *folder == '-' ? "./" : "", folder);
    char *output = string_format("%s/" REPRO_FILE, input);
    pid_t child = process_fork("export");
    if (!child) {
        if (dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) >= 0)
            execl(command, command, "export", "--offline", "--known", "none", input, "-o", output,
                  (char *)NULL);
        _exit(STATUS_OWN_FAILURE);
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    free(output);
    free(input);
    free(command);
}

void repro_files_write(const FindingsDb *findings_db) {
    for (size_t i = 0; i < findings_db->count && !findings_db->disk_is_full; i++) {
        const Entry *entry = &findings_db->entries[i];
        char *folder = findings_db_folder(findings_db, entry->id);
        if (entry->hits && !entry_known(entry) && file_is_folder(folder) &&
            !is_newer(folder, REPRO_FILE, "program.fp"))
            export_finding(folder);
        free(folder);
    }
}
