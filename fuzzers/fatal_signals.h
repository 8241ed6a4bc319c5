/* Notes in the beacon whether a fatal signal struck one of the driver's own threads. The call in
 * progress on ours then says nothing about the crash. */
#pragma once

#include "triage/exchange.h"

void fatal_signals_watch(Exchange *exchange);
