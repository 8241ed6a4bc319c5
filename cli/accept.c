/* fencepost accept */
#include "triage/baseline/accept.h"
#include "base/file.h"
#include "cli/common/folders.h"
#include "cli/common/options.h"
#include "cli/common/output_guard.h"
#include "triage/baseline/list_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A shell completes an id as the path of its folder. */
static Names list_names(const Options *options) {
    Names names = {0};
    for (size_t i = 1; i < options->input_count; i++) {
        char *path = folder_without_slashes(options->inputs[i]);
        const char *slash = strrchr(path, '/');
        LIST_ADD(names, memory_copy_string(slash ? slash + 1 : path));
        free(path);
    }
    return names;
}

/* A file that is missing or empty is an empty list. */
static Status read_list(const char *path, ListFile *file) {
    Text text = {0};
    Error error;
    bool is_read =
        access(path, F_OK) != 0 || (file_read(path, MAX_TEXT_SIZE, &text, &error) &&
                                    (!text.size || list_file_parse(&text, file, &error)));
    text_free(&text);
    if (is_read)
        return STATUS_CLEAN;
    error_report(&error, path);
    return complain(STATUS_BAD_INPUT, "%s is left as it is: mend it, or give -o another file",
                    path);
}

/* `path` is NULL for standard output. */
static Status write_list(const char *path, const ListFile *file) {
    Text text = {0};
    Error error;
    list_file_print(file, &text);
    bool is_written = text.size > MAX_TEXT_SIZE
                          ? error_set(&error, 0, "the list would be too large to read")
                      : path ? file_write(path, text.bytes, &error)
                             : true;
    if (is_written && !path)
        fputs(text.bytes, stdout);
    text_free(&text);
    return is_written ? STATUS_CLEAN : complain(STATUS_OWN_FAILURE, "%s", error.message);
}

static void tell(const Acceptance *acceptance, size_t count, const char *name) {
    FILE *stream = name ? stdout : stderr;
    for (size_t i = 0; i < acceptance->changes.count; i++)
        folder_print_line(stream, "", acceptance->changes.items[i]);
    if (acceptance->left_out.count)
        fputs("Not accepted:\n", stream);
    for (size_t i = 0; i < acceptance->left_out.count; i++)
        folder_print_line(stream, "  ", acceptance->left_out.items[i]);
    if (!name)
        return;
    Text quoted = {0};
    folder_add_shell_word(&quoted, name);
    printf("Wrote %zu bug%s to %s. To see only what is new:\n  fencepost fuzz --known %s\n"
           "With --known shipped before that, the shipped lists apply too.\n",
           count, plural(count), name, quoted.bytes);
    text_free(&quoted);
}

/* `name` is what the user calls the file at `path`. Both are NULL for standard output. */
static Status add_to_list(const Options *options, const CampaignDir *folder, const char *path,
                          const char *name) {
    BugRecords records = bug_records_load(folder);
    Names names = list_names(options);
    ListFile file = {0};
    Acceptance acceptance = {0};
    Error error;
    folder_warn_of_gaps(folder->path, &records.gaps);
    Status status = path ? read_list(name, &file) : STATUS_CLEAN;
    if (!status && !accept_findings(folder, &records, &names, &file.list, &acceptance, &error))
        status = complain(STATUS_BAD_INPUT, "%s %s", folder->path, error.message);
    if (!status)
        status = write_list(path, &file);
    if (!status)
        tell(&acceptance, file.list.count, name);
    if (!status)
        status = records.gaps.count       ? STATUS_BAD_INPUT
                 : acceptance.lacks_named ? STATUS_FINDING
                                          : STATUS_CLEAN;
    acceptance_free(&acceptance);
    list_file_free(&file);
    names_free(&names);
    bug_records_free(&records);
    return status;
}

static Status add_to_file(const Options *options, const CampaignDir *folder) {
    char *name = options->output ? memory_copy_string(options->output)
                                 : string_format("%s/" BASELINE_FILE, folder->path);
    /* A link to a lab's list stays a link. */
    char *real = realpath(name, NULL);
    const char *path = real ? real : name;
    char *parent = file_folder_of(path);
    Error error;
    Status status = STATUS_BAD_INPUT;
    if (output_can_write(path, OUTPUT_LIST, "accept", folder->path, &error)) {
        /* Two that add to one list at once must both be in it. */
        int lock = dir_lock(parent);
        status = add_to_list(options, folder, path, name);
        dir_unlock(lock);
    } else {
        complain(status, "%s: %s; -o names another file", name, error.message);
    }
    free(parent);
    free(real);
    free(name);
    return status;
}

static Status run(const Options *options) {
    char *path = folder_without_slashes(options->inputs[0]);
    CampaignDir folder;
    Status status = folder_open(path, &folder);
    if (!status)
        status = output_is_standard(options->output) ? add_to_list(options, &folder, NULL, NULL)
                                                     : add_to_file(options, &folder);
    campaign_dir_free(&folder);
    free(path);
    return status;
}

const Command accept_command = {
    .name = "accept",
    .summary =
        "Accept a campaign's findings as known bugs, in a list for --known. Needs no driver.\n"
        "The list is baseline.known in that folder, unless -o names another. One that is there is\n"
        "added to. It also gets the known bugs that the campaigns ran with, and marks those that\n"
        "are fixed. Each NAME is a finding's id or a bug's name; with none, all are accepted.\n"
        "A finding with no trigger cannot be, and the status is 1 if a NAME is such a finding.",
    .examples =
        "  fencepost accept monday && fencepost fuzz --known monday/baseline.known --out tuesday\n"
        "  fencepost accept tuesday crash-clEnqueueFillImage-1ef62cbe -o lab.known\n",
    .flags = FLAG(OUTPUT),
    .min_inputs = 1,
    .max_inputs = SIZE_MAX,
    .takes_folder = true,
    .operands = " DIR [NAME...]",
    .run = run,
};
