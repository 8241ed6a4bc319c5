#include "fuzzers/history.h"

void history_sample(History *history, const struct Campaign *campaign) {
    (void)history, (void)campaign;
}

bool history_save(History *history, const struct Campaign *campaign, Problem *problem) {
    (void)history, (void)campaign, (void)problem;
    return true;
}
