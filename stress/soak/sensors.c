#include "stress/soak/sensors.h"

#include "base/clock.h"
#include "base/memory.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTERVAL_SECONDS 10.0
/* nvidia-smi takes a second or two where the driver has to wake the GPU. */
#define LAST_READING_SECONDS 3.0

static const char *const keys[SENSOR_COUNT] = {"temperature", "ecc_corrected", "ecc_uncorrected",
                                               "device_memory_mib"};

/* This finds no MIG instance, whose UUID is not its GPU's, and so gives no readings for one. The
 * GPU's own figures would be those of all its tenants. */
#define NVIDIA_COMMAND                                                                             \
    "exec nvidia-smi --id=\"GPU-$1\" --format=csv,noheader,nounits --query-gpu=temperature.gpu,"   \
    "ecc.errors.corrected.volatile.total,ecc.errors.uncorrected.volatile.total,memory.used"

void sensors_open(Sensors *sensors, const DeviceInfo *device) {
    const char *command = getenv("FENCEPOST_SENSORS");
    Text uuid = {0};
    if (!command && strcasestr(device->vendor, "NVIDIA"))
        command = NVIDIA_COMMAND;
    *sensors = (Sensors){command && *command ? memory_copy_string(command) : NULL};
    for (size_t i = 0; i < UUID_SIZE; i++)
        text_format(&uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", device->uuid[i]);
    string_copy_plain(sensors->device, sizeof sensors->device, uuid.bytes);
    text_free(&uuid);
}

static _Noreturn void become_reader(const Sensors *sensors) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(sensors->output, STDOUT_FILENO);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", sensors->command, "sh", sensors->device, NULL);
    _exit(EXIT_FAILURE);
}

/* Its output goes to memory, where a pipe could fill or be held open. */
static void start_reading(Sensors *sensors) {
    sensors->output = memfd_create("fencepost-sensors", MFD_CLOEXEC);
    pid_t child = sensors->output < 0 ? -1 : fork();
    if (child == 0)
        become_reader(sensors);
    if (child > 0)
        setpgid(child, child);
    else if (sensors->output >= 0)
        close(sensors->output);
    sensors->reader = MAX(child, 0);
}

static void read_gauge(Gauge *gauge, const char *word) {
    char *end = NULL;
    double value = strtod(word, &end);
    /* An error message may start with a number, too. */
    gauge->is_fresh = end != word && !end[strspn(end, " \t\r")] && isfinite(value);
    if (!gauge->is_fresh)
        return;
    gauge->gained += gauge->was_read ? MAX(value - gauge->value, 0) : 0;
    gauge->highest = gauge->was_read ? MAX(gauge->highest, value) : value;
    gauge->value = value;
    gauge->was_read = true;
}

static void collect_if_done(Sensors *sensors) {
    char line[256] = "";
    if (!sensors->reader || waitpid(sensors->reader, NULL, WNOHANG) == 0)
        return;
    char *rest = pread(sensors->output, line, sizeof line - 1, 0) > 0 ? line : NULL;
    line[strcspn(line, "\n")] = '\0';
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
        read_gauge(&sensors->gauges[sensor], rest ? strsep(&rest, ",") : "");
    close(sensors->output);
    sensors->reader = 0;
}

static void give_up(Sensors *sensors) {
    kill(-sensors->reader, SIGKILL);
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
        sensors->gauges[sensor].is_fresh = false;
}

void sensors_poll(Sensors *sensors) {
    collect_if_done(sensors);
    if (!sensors->command || clock_now() < sensors->next)
        return;
    sensors->next = clock_now() + INTERVAL_SECONDS;
    /* Start no second nvidia-smi while the first is stuck in the kernel. */
    if (sensors->reader)
        give_up(sensors);
    else
        start_reading(sensors);
}

static void await_reading(Sensors *sensors, double deadline) {
    while (sensors->reader && clock_now() < deadline) {
        clock_sleep(0.01);
        collect_if_done(sensors);
    }
}

void sensors_finish(Sensors *sensors) {
    double deadline = clock_now() + LAST_READING_SECONDS;
    await_reading(sensors, deadline);
    if (sensors->command && !sensors->reader)
        start_reading(sensors);
    await_reading(sensors, deadline);
    if (sensors->reader)
        kill(-sensors->reader, SIGKILL);
}

void sensors_add_readings(const Sensors *sensors, json_t *object) {
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
        if (sensors->gauges[sensor].is_fresh)
            json_object_set_new(object, keys[sensor], json_real(sensors->gauges[sensor].value));
}

void sensors_add_totals(const Sensors *sensors, json_t *object) {
    const Gauge *gauges = sensors->gauges;
    if (gauges[SENSOR_TEMPERATURE].was_read)
        json_object_set_new(object, "highest_temperature",
                            json_real(gauges[SENSOR_TEMPERATURE].highest));
    for (Sensor sensor = SENSOR_ECC_CORRECTED; sensor <= SENSOR_ECC_UNCORRECTED; sensor++)
        if (gauges[sensor].was_read)
            json_object_set_new(object, keys[sensor],
                                json_integer((json_int_t)MIN(gauges[sensor].gained, 1e18)));
}

void sensors_close(Sensors *sensors) {
    if (sensors->reader)
        close(sensors->output);
    free(sensors->command);
}
