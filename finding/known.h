/* Bugs that have been learnt, and lists of them, in the format that docs/known-bugs.md describes.
 * Whether a failure is one of them takes an experiment: see triage/trigger/recognize.h. */
#pragma once

#include "base/dir.h"
#include "driver/device/description.h"
#include "finding/bug_state.h"
#include "finding/title.h"
#include "finding/way.h"
#include "generator/filter/trigger.h"

#include <jansson.h>

enum { KNOWN_FORMAT = 2 };

/* Where a campaign's folder has lists: in each finding's folder, and in one for each build. */
#define BUG_FILE "bug.known"
#define BUILDS_FOLDER "builds"
#define ACCEPTED_FILE "accepted.known"
/* The one that `fencepost accept` writes by default. */
#define BASELINE_FILE "baseline.known"

typedef struct {
    CheckStatus status;
    uint64_t runs, other_failures;
    const char *excluded; /* why its program must not run, or NULL */
    char other_signature[sizeof(BugKey)];
} Check;

/* One form in which a bug shows. */
typedef struct {
    Names ways;             /* shell patterns, of which one matches finding_way */
    LIST(Trigger) triggers; /* any of which sets it off; none if it has no program of its own */
    Program program;
    bool is_guess;    /* its triggers come of reading its program, and of no experiment */
    bool was_studied; /* in this process, to replace that guess */
    bool is_fixed;    /* it was accepted as fixed, so it excuses nothing */
    char site[sizeof((Finding *)0)->site]; /* of its crash in these drivers, if that is known */
    Check check;
} Variant;

typedef struct {
    char *name, *title, *severity, *driver;
    Api api;
    Names versions;  /* on which it has been seen, as shell patterns */
    bool is_harmful; /* to other processes, so that no campaign replays its programs */
    char *folder;    /* of a finding that nobody has accepted yet: its id. Otherwise NULL. */
    LIST(Variant) variants;
} KnownBug;

/* Its bugs stay where they are when it grows. */
typedef LIST(KnownBug *) KnownList;

/* Adds a file's bugs to the list, which the caller frees whether or not this succeeds. A bug takes
 * the place of one with its name from an earlier file. */
bool known_parse(const void *bytes, size_t size, KnownList *list, Error *error);
/* Each choice is a file, a folder with at least one *.known file, "none", or "shipped" for the
 * lists that come with Fencepost, which no choice at all means too. On failure it has reported the
 * file, line and cause on standard error. */
bool known_load(const char *const *choices, size_t count, KnownList *list);
void known_print_header(Text *text);
/* Its triggers, joined by " or ". */
void variant_print_triggers(const Variant *variant, Text *text);
/* With `checks`, it also says what the replays have shown. */
void known_print(const KnownBug *bug, bool checks, Text *text);

/* A bug with no variant yet, of the driver that the finding is against. */
KnownBug *known_new(const char *name, const Finding *finding, const Description *description);
/* Makes the title anew, with what the first variant's trigger needs. */
void known_retitle(KnownBug *bug, const Finding *finding);
void known_free_bug(KnownBug *bug);
void known_free(KnownList *list);
void variant_free(Variant *variant);
/* NULL if there is none. */
KnownBug *known_named(const KnownList *list, const char *name);
/* The bug that a finding has been recognized as, if a list has accepted it; or NULL. */
const KnownBug *known_of(const KnownList *list, const Finding *finding);
/* The variant that has this very program, whatever its notes and salt; or NULL. */
Variant *known_variant_of(const KnownBug *bug, const Program *program);
/* The worst that any variant has shown, except that it is gone only if all are. */
CheckStatus known_status(const KnownBug *bug);

/* Whether it is an invalid call that is not refused. */
bool known_is_missing_check(const KnownBug *bug);
bool known_is_for(const KnownBug *bug, const Description *description);
bool known_lists_version(const KnownBug *bug, const Description *description);
void known_add_version(KnownBug *bug, const Description *description);
/* Where a campaign's folder keeps what is known of this build. The caller frees the path. */
char *known_build_folder(const char *out, const Description *description);
/* Whether programs are to be cured of it: the driver is its own, and nothing says that it is fixed.
 */
bool variant_is_in_force(const KnownBug *bug, const Variant *variant,
                         const Description *description);
bool variant_has_way(const Variant *variant, const Finding *finding);
/* As finding_has_own_program, for any of its ways. */
bool variant_has_own_program(const Variant *variant);
bool variant_only_fails(const Variant *variant, const char *way);
/* Whether it fails every time, and leaves its worker fit for more. */
bool variant_is_cheap(const KnownBug *bug, const Variant *variant);
/* Adds the triggers that are in force. The cheap ones come last, and it returns how many they are.
 */
size_t known_add_triggers(const KnownList *list, const Description *description,
                          Triggers *triggers);
/* The same as a new list, which the caller frees. */
Triggers *known_triggers(const KnownList *list, const Description *description);
/* Whether a pattern of `old` matches one of the variant's ways. */
bool variant_shares_way(const Variant *old, const Variant *variant);
/* Whether `old` has the variant's way, and a trigger that its program has. With no program of their
 * own, the way decides. */
bool variant_covers(const Variant *old, const Variant *variant);
/* Whether a variant of an accepted bug is in force and covers it, or has its very program and has
 * just turned out to be gone. */
bool known_covers(const KnownList *list, const Variant *variant, const Description *description);
/* The bug in force that the program would set off, if that can end the process or leave it unfit
 * for more. Or NULL. */
const KnownBug *known_find_fatal(const KnownList *list, const Program *program,
                                 const Description *description);
