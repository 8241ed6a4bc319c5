/* A campaign of fuzzing or soaking: it keeps workers running, and files what they find. */
#pragma once

#include "campaign/corpus_audit.h"
#include "campaign/findings_db.h"
#include "campaign/stats.h"
#include "runner/discovery/discovery.h"
#include "runner/supervisor/session.h"
#include "triage/trigger/recognize.h"

/* The chains in a wide program. A GPU gains little from more, and they are slower to shrink.
 */
enum { USUAL_LANES = 16 };

typedef struct {
    const char *out;   /* NULL to keep no files; the listener then takes the findings */
    BridgeSet bridges; /* that were asked for */
    double seconds;    /* 0 for no limit */
    uint64_t runs;     /* 0 for no limit */
    uint64_t seed;
    uint32_t jobs, lanes;
    double timeout;
    bool blind, until_finding;
    double minimize_seconds; /* for each finding; 0 for none */
    bool minimize_is_chosen; /* by the user */
    Planting planting;
    const FilterOptions *filter_options; /* or NULL */
    SoakOrder soak;
    bool counts_own_time;
    const char *task;         /* or NULL */
    unsigned most_gpu_faults; /* after which it stops; 0 is 1 */
} CampaignOptions;

typedef struct {
    double seconds, tested_seconds;
    uint64_t programs, steps, steps_checked, handoffs, features;
    uint64_t programs_with[BRIDGE_COUNT];
} Totals;

typedef enum {
    ENDING_NONE,
    ENDING_TIME,
    ENDING_RUNS,
    ENDING_FINDING,
    ENDING_INTERRUPTED,
    ENDING_FAILURE,
    ENDING_GPU_FAULT,
    ENDING_COUNT
} Ending;

extern const char *const ending_names[ENDING_COUNT];

/* A time in which no worker can use a device that worked before. With no tries, there is none. */
typedef struct {
    unsigned tries;
    double since, next_try;
    uint64_t programs; /* that had run by then */
    Error cause;
} Outage;

typedef struct Campaign Campaign;
typedef struct CampaignListener CampaignListener;

/* A worker for runs that look into failures. It must stay where it is. */
typedef struct {
    Campaign *campaign;
    const CampaignListener *listener;
    Session session;
    bool is_background; /* the campaign's workers are tended meanwhile */
    double next_look;
} Experiments;

typedef struct {
    Experiments foreground; /* recognizes a failure while its worker waits */
    Experiments background;
    Triggers *triggers; /* that the workers were last given */
    Names leftovers;    /* earlier campaigns' findings that have no trigger yet */
    const char *doing;  /* in the background right now, or NULL */
    double seconds, checking_seconds, recognizing_seconds; /* spent so far */
    bool has_checked_urgent;
} Learning;

typedef struct {
    unsigned count;     /* in this campaign */
    size_t last_number; /* in the kernel's log */
    Terms kept_out;     /* for these, and for those of earlier campaigns in the folder */
    json_t *texts;      /* of the same terms, by their finding's id */
} GpuFaults;

/* It must stay where it is. Everything that it is given is borrowed. */
struct Campaign {
    const CampaignOptions *options;
    const Discovery *discovery;
    KnownList *known; /* which gains the bugs that the campaign and its folder have learnt */
    FindingsDb findings_db;
    Worker *workers;
    double start, stopped; /* `stopped` is 0 until it has been told to stop */
    double ready;          /* when the first worker had started the drivers, or 0 */
    double lost_seconds;   /* since then, in which no program ran: see campaign_totals */
    double outage_seconds, last_step, earlier_suspension;
    uint64_t abandoned;   /* programs that were killed before they had a verdict */
    uint64_t starts;      /* of workers */
    size_t own_failures;  /* workers lost with no driver to blame */
    size_t idle_failures; /* those in a row with no program run between */
    uint64_t programs_at_failure;
    bool had_mishap; /* the last worker to end was not well, so the device may be resetting */
    bool broken;     /* it cannot go on, and `error` says why */
    Error error;
    Ending ending;
    Outage outage;
    Learning learning;
    size_t shortages; /* of memory, that did not recur */
    bool has_unsaved; /* findings, so the journals must stay */
    Workspace workspace;
    double next_sync, next_save;
    History history;
    GpuFaults gpu_faults;
    CorpusAudit corpus_audit;
    json_t *extra_json;   /* more fields for its summary, or NULL */
    json_t *add_untested; /* more entries for its `not_tested`, or NULL */
};

struct CampaignListener {
    void (*found)(void *context,
                  const Entry *entry); /* if set, once it is known what a finding is */
    /* Without it, a warning breaks the campaign off. */
    void (*warn)(void *context, const char *message);
    void *context;
    /* If set, it gets every finding in the findings database's place. */
    void (*take)(void *context, const Finding *finding);
    /* For jobs only. `tick` is called many times a second during one. */
    void (*minimized)(void *context, const Entry *entry, size_t steps_before, size_t steps,
                      Rate rate);
    void (*tick)(void *context);
};

/* Makes the folders. False if it cannot. campaign_free is needed either way. */
bool campaign_init(Campaign *campaign, const CampaignOptions *options, const Discovery *discovery,
                   KnownList *known, Error *error);
/* Takes its place in the folder, if it has one, and recovers what killed campaigns left there. */
bool campaign_open(Campaign *campaign, Error *error);
void campaign_start(Campaign *campaign);
/* Deals with what has happened, waiting briefly if nothing has. False when no worker is left. */
bool campaign_step(Campaign *campaign, const CampaignListener *listener);
/* The same, with no waiting. */
bool campaign_tend(Campaign *campaign, const CampaignListener *listener);
/* Stops it if it has been interrupted, its time is up, or a worker cannot be killed. */
void campaign_heed(Campaign *campaign);
/* Lets the programs in flight finish. */
void campaign_stop(Campaign *campaign);
/* The same, with the reason. The first is kept. */
void campaign_end(Campaign *campaign, Ending ending);
/* The same, as a failure. The first problem is kept. */
void campaign_break_off(Campaign *campaign, const Error *error);
void campaign_warn(Campaign *campaign, const CampaignListener *listener, const char *message);
/* Counts a worker that was lost with no driver to blame, and gives up if that keeps happening. */
void campaign_lose_worker(Campaign *campaign, const Error *error, const CampaignListener *listener);
uint64_t campaign_count_programs(const Campaign *campaign);
Totals campaign_totals(const Campaign *campaign);
void campaign_free(Campaign *campaign);

/* handle_failure.c: deals with a finding, a death or a hang. */
void campaign_take_in(Campaign *campaign, Worker *worker, Event event,
                      const CampaignListener *listener);

/* Whether this call has a hang that has no trigger yet, which need not be sat out at each hit. */
bool campaign_has_hung_in(const Campaign *campaign, const char *call);

/* The same as campaign_take_in for a worker that ended before it was ready. False if that shows no
 * bug. */
bool campaign_take_in_startup(Campaign *campaign, const Worker *worker, Event event,
                              const CampaignListener *listener);
/* Files the bugs that the discovery has met. */
void campaign_take_in_discovery(Campaign *campaign, const CampaignListener *listener);
/* Files what a worker that is gone had not yet reported. */
void campaign_take_in_held(Campaign *campaign, const Worker *worker,
                           const CampaignListener *listener);
/* Files a failure that the last run of these experiments has had. */
void campaign_take_experiment_failure(const Experiments *experiments, const Finding *finding);
/* Tells the listener of an entry, once. */
void campaign_announce(Campaign *campaign, Entry *entry, const CampaignListener *listener);
/* At the end: tells of the findings that there was no time to learn. */
void campaign_announce_rest(Campaign *campaign, const CampaignListener *listener);
/* Whether programs are kept from the step that it blames, for want of its trigger. */
bool campaign_avoids_suspect(const Entry *entry);
/* Gives the workers the triggers that are in force, and lists the folder's findings that are. */
void campaign_post_triggers(Campaign *campaign);
/* Files a finding as the bug that it is recognized as, or as new. NULL if it could not be saved. */
Entry *campaign_file(Campaign *campaign, const Finding *seen, const Worker *worker,
                     const CampaignListener *listener);

/* gpu_faults.c: keeps out what earlier campaigns in the folder have. */
void campaign_recall_gpu_faults(Campaign *campaign);
/* Files the faults that are held, and ends the campaign if there have been enough. */
void campaign_take_gpu_faults(Campaign *campaign, const CampaignListener *listener);

/* untested.c: a new list of untested.h. */
json_t *campaign_list_untested(const Campaign *campaign);
/* A new array with what programs were cured of, for each finding. */
json_t *campaign_list_avoided(const Campaign *campaign);
/* NULL if a program has used the bridge. */
const char *campaign_why_bridge_is_idle(const Campaign *campaign, Bridge bridge);

/* summary.c: writes the summaries, the findings' hit counts and the new corpus files. */
bool campaign_save(Campaign *campaign, Error *error);
/* Does what is due of that, and breaks the campaign off if it fails. */
void campaign_save_in_time(Campaign *campaign);
