/* Lists of known driver bugs, in the format that docs/known-bugs.md describes. */
#pragma once

#include "base/dir.h"
#include "base/memory.h"
#include "finding/finding.h"
#include "generator/filter/filter.h"

#include <jansson.h>

typedef struct {
    char *name, *title, *driver;
    Api api;
    Names versions, signatures; /* shell patterns, of which one must match */
    Names conditions;           /* "key=a,b", of which all must hold */
    LIST(Term) avoided;         /* what sets it off, if the entry says */
    Names avoided_texts;
    bool is_harmful; /* to other processes, so that no campaign replays its program */
    Program program;
} KnownBug;

typedef struct {
    KnownBug *bugs;
    size_t count, capacity;
} KnownList;

/* Adds a file's bugs to the list, which the caller frees whether or not this succeeds. */
bool known_parse(const void *bytes, size_t size, KnownList *list, Error *error);
/* `choice` is a file, a folder with at least one *.known file, "none", or NULL for the lists that
 * come with Fencepost. On failure it has reported the file, line and cause on standard error. */
bool known_load(const char *choice, KnownList *list);
void known_free(KnownList *list);

bool known_is_hang(const KnownBug *bug);
/* Adds the `avoid` terms of the entries for these drivers and versions. */
void known_add_avoided(const KnownList *list, const Description *description, Terms *terms);
/* Adds the same terms to a list of untested.h, with an entry for each bug. */
void known_list_avoided(const KnownList *list, const Description *description, json_t *untested);
/* The entry for these drivers whose bug the program would set off, if that can end the process or
 * leave it unfit for more: the program is the entry's own, or has a step that it avoids. Or NULL.
 */
const KnownBug *known_find_fatal(const KnownList *list, const Plan *plan,
                                 const Description *description);
const KnownBug *known_match(const KnownList *list, const Finding *finding,
                            const Description *description);
