/* fencepost compare */
#include "triage/baseline/compare.h"
#include "cli/common/folders.h"
#include "cli/common/options.h"
#include "finding/json.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *path;
    CampaignDir folder;
    BugRecords records;
} Side;

/* A part that cannot be read may be the very bug that is new. */
static Status open_side(const char *typed, Side *side) {
    side->path = folder_without_slashes(typed);
    Status status = folder_open(side->path, &side->folder);
    if (status)
        return status;
    side->records = bug_records_load(&side->folder);
    if (!side->records.gaps.count && !side->folder.lacks_records)
        return STATUS_CLEAN;
    folder_warn_of_gaps(side->path, &side->folder.gaps);
    folder_warn_of_gaps(side->path, &side->records.gaps);
    return complain(STATUS_BAD_INPUT, "%s cannot be compared until that is mended or removed",
                    side->path);
}

static void close_side(Side *side) {
    bug_records_free(&side->records);
    campaign_dir_free(&side->folder);
    free(side->path);
}

static size_t count_rows(const json_t *rows, Change change) {
    size_t count = 0;
    FOR_EACH_ITEM (row, rows)
        count += strcmp(field_text(row, "status"), change_names[change]) == 0;
    return count;
}

static void print_row(const json_t *row) {
    char *line = string_format("%-10s%s%s%s", field_text(row, "status"), field_text(row, "name"),
                               *field_text(row, "title") ? ": " : "", field_text(row, "title"));
    folder_print_line(stdout, "", line);
    folder_print_line(stdout, "          ", field_text(row, "why"));
    free(line);
}

static void print_advice(FILE *stream, const Side *old, const Side *new) {
    Text text = {0};
    char *list = string_format("%s/" BASELINE_FILE, old->path);
    text_add(
        &text,
        "To have the untested ones replayed, run this on the new drivers:\n  fencepost accept ");
    folder_add_shell_word(&text, old->path);
    text_add(&text, " && fencepost fuzz --time 10m --known ");
    folder_add_shell_word(&text, list);
    text_add(&text, " --out ");
    folder_add_shell_word(&text, new->path);
    fprintf(stream, "%s\n", text.bytes);
    text_free(&text);
    free(list);
}

static Status tell(const Options *options, const Side *old, const Side *new) {
    json_t *rows = compare_folders((Compared){&old->folder, &old->records},
                                   (Compared){&new->folder, &new->records});
    bool wants_json = options->given & FLAG(JSON);
    FILE *stream = wants_json ? stderr : stdout;
    if (wants_json)
        json_print(json_pack("{si sO}", "format", JSON_FORMAT, "bugs", rows));
    else
        FOR_EACH_ITEM (row, rows)
            print_row(row);
    for (Change change = 0; change < CHANGE_COUNT; change++)
        fprintf(stream, "%zu %s%s", count_rows(rows, change), change_names[change],
                change + 1 < CHANGE_COUNT ? ", " : "\n");
    if (count_rows(rows, CHANGE_UNTESTED))
        print_advice(stream, old, new);
    bool is_worse = count_rows(rows, CHANGE_NEW) || count_rows(rows, CHANGE_CHANGED);
    json_decref(rows);
    if (!is_worse && campaign_dir_total(&new->folder, "programs") == 0)
        return complain(STATUS_CUT_SHORT,
                        "there is no verdict: %s has no record that any program ran", new->path);
    return is_worse ? STATUS_FINDING : STATUS_CLEAN;
}

static Status run(const Options *options) {
    if (options->input_count < 2)
        return complain(STATUS_BAD_INPUT,
                        "compare needs two campaign folders: the old one, and the new one");
    Side old = {0};
    Side new = {0};
    Status status = open_side(options->inputs[0], &old);
    if (!status)
        status = open_side(options->inputs[1], &new);
    if (!status)
        status = tell(options, &old, &new);
    close_side(&old);
    close_side(&new);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .summary =
        "Say which bugs are new, fixed, changed or untested in a later folder. Needs no driver.\n"
        "OLD and NEW are campaign folders, whose bugs are matched by trigger. A bug is fixed only\n"
        "if NEW has replayed its program, so run NEW with the list that `fencepost accept OLD`\n"
        "writes. The status is 1 if a bug is new or changed.",
    .examples = "  fencepost compare monday tuesday\n",
    .flags = FLAG(JSON),
    .max_inputs = 2,
    .takes_folder = true,
    .operands = " OLD NEW",
    .run = run,
};
