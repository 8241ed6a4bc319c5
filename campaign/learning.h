/* What a campaign does beside fuzzing: it learns its findings, replays the known bugs, and
 * remembers both in its folder. */
#pragma once

#include "campaign/campaign.h"

/* background_jobs.c: does one that is due. False if it did none. */
bool campaign_do_background_job(Campaign *campaign, const CampaignListener *listener);
void experiments_open(Experiments *experiments, Campaign *campaign,
                      const CampaignListener *listener);
JobRunner experiments_runner(Experiments *experiments);
/* Tends the campaign if that is due, and says whether the experiments are to end. */
bool experiments_must_end(void *experiments);

/* A variant of one of the campaign's known bugs, by index, since the lists may grow. */
typedef struct {
    size_t bug, variant;
} CheckPlace;

/* So many findings that wait to be learnt are the sign of a driver with no list. */
enum { BACKLOG = 3 };

/* learning.c */
size_t learning_count_waiting(const Campaign *campaign);
/* False if another campaign is learning in the folder. */
bool learning_take_one(Experiments *experiments, double seconds);
/* An entry of a list whose trigger is only a guess, and whose program fails here. */
bool learning_find_guess(const Campaign *campaign, CheckPlace *place);
void learning_replace_guess(Experiments *experiments, CheckPlace place, double seconds);

/* resemblance.c: the learnt finding that has not been accepted, and whose trigger is in the program
 * of this failure, which is not sure to recur. NULL if there is none. */
Entry *resemblance_by_trigger(const Campaign *campaign, const Entry *entry, const Program *program);
/* At the end: each failure that has no trigger goes to a finding that it resembles, if any. */
void resemblance_fold_all(Campaign *campaign);

/* learnt.c: takes in what the folder has and the campaign lacks. */
void learnt_recall(Campaign *campaign);
void learnt_list_leftovers(Campaign *campaign);
bool learnt_save(Campaign *campaign, Error *error);
/* The caller frees the path. */
char *learnt_build_folder(const Campaign *campaign);

/* known_checks.c: works out which programs of the known bugs can and may run. */
void checks_review(Campaign *campaign);
/* Moves `place` on to the first from there that could do with more runs. */
bool checks_find_open(const Campaign *campaign, bool urgent_only, CheckPlace *place);
void checks_run(Experiments *experiments, bool urgent_only, double seconds);
void checks_print(const Campaign *campaign, Text *text);
void checks_list_untested(const Campaign *campaign, json_t *list);
json_t *checks_to_json(const Campaign *campaign);
json_t *checks_triggers_in_force(const KnownBug *bug, const Description *description);
