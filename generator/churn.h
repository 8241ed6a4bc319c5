/* Gives a few steps of a finished program churn: see program/churn.h. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* Churn flushes queues and takes time, which can close the window of a race. */
enum { CHURNED_ONE_IN = 8 };

/* `favoured` is the only kind to add, or CHURN_NONE for any. */
void churn_add(Program *program, const Capabilities *capabilities, Churn favoured, Random *random);
void churn_remove(Program *program);
/* Drops the churn that edits have left unfit. */
void churn_drop_unfit(Program *program);
