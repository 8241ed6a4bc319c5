/* Reads a GPU's own account of its health, through a command, so that a driver which hangs takes
 * nothing with it. FENCEPOST_SENSORS names a shell command to use in place of nvidia-smi. */
#pragma once

#include "driver/device/description.h"

#include <jansson.h>
#include <sys/types.h>

/* In the order in which a command prints them, between commas. */
typedef enum {
    SENSOR_TEMPERATURE,
    SENSOR_ECC_CORRECTED,
    SENSOR_ECC_UNCORRECTED,
    SENSOR_MEMORY,
    SENSOR_COUNT
} Sensor;

typedef struct {
    bool is_fresh, was_read; /* it gave a number last time, and ever */
    double value, highest;
    double gained; /* the sum of its rises, since a reset of the GPU clears a counter */
} Gauge;

typedef struct {
    char *command; /* or NULL */
    char device[48];
    pid_t reader;
    int output;
    double next; /* when the next reading starts, and the last one is given up */
    Gauge gauges[SENSOR_COUNT];
} Sensors;

void sensors_open(Sensors *sensors, const DeviceInfo *device);
/* Starts or collects a reading if it is time to. Never waits for the command. */
void sensors_poll(Sensors *sensors);
/* Takes a last reading, and waits a few seconds at most for it. */
void sensors_finish(Sensors *sensors);
/* Adds a field for each sensor that gave a number last time. */
void sensors_add_readings(const Sensors *sensors, json_t *object);
/* Adds the highest temperature and the ECC errors since the first reading, where they were read. */
void sensors_add_totals(const Sensors *sensors, json_t *object);
void sensors_close(Sensors *sensors);
