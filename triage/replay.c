#include "triage/replay.h"

bool replay(const Program *program, const ReplayOptions *options, ReplayResult *result,
            Problem *problem) {
    Session session = {&options->selection, options->timeout, .interrupted = options->interrupted,
                       .context = options->context};
    Job job = {program, 1, options->runs, .seconds = options->seconds};
    if (!options->runs) {
        job.runs = REPLAY_DEFAULT_RUNS;
        job.failures = 1;
        job.seconds = options->seconds > 0 ? options->seconds : REPLAY_DEFAULT_SECONDS;
    }
    *result = (ReplayResult){0};
    session_expect(&session, program);
    bool sound = session_run(&session, &job, result, problem);
    session_end(&session);
    return sound;
}
