/* Reads a GPU's own account of its health, through a command, so that a driver which hangs takes
 * nothing with it. FENCEPOST_SENSORS names a shell command to use in place of nvidia-smi. */
#pragma once

#include "driver/description.h"

#include <jansson.h>
#include <sys/types.h>

/* Unused when zeroed. */
typedef struct {
    char *command;
    char device[48];
    pid_t reader;
    int output;
    double next; /* when the next reading starts, and the last one is given up */
    json_t *latest;
} Sensors;

void sensors_open(Sensors *sensors, const DeviceInfo *device);
/* Starts or collects a reading if it is time to. Does not block. */
void sensors_tend(Sensors *sensors);
/* Adds a field for each sensor that gave a number last time. */
void sensors_add_to(const Sensors *sensors, json_t *object);
void sensors_close(Sensors *sensors);
