#include "stress/sensors.h"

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

/* In the order in which a command prints them, between commas. */
static const char *const keys[] = {"temperature", "ecc_corrected", "ecc_uncorrected",
                                   "device_memory_mib"};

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

static void start_reading(Sensors *sensors) {
    sensors->output = memfd_create("fencepost-sensors", MFD_CLOEXEC);
    pid_t child = sensors->output < 0 ? -1 : fork();
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(sensors->output, STDOUT_FILENO);
        dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", sensors->command, "sh", sensors->device, NULL);
        _exit(EXIT_FAILURE);
    }
    if (child < 0 && sensors->output >= 0)
        close(sensors->output);
    sensors->reader = MAX(child, 0);
}

static void collect(Sensors *sensors) {
    char line[256] = "";
    char *rest = pread(sensors->output, line, sizeof line - 1, 0) > 0 ? line : NULL;
    json_decref(sensors->latest);
    sensors->latest = json_object();
    for (size_t i = 0; i < COUNT_OF(keys) && rest; i++) {
        char *word = strsep(&rest, ",");
        char *end = NULL;
        double value = strtod(word, &end);
        if (end != word && isfinite(value))
            json_object_set_new(sensors->latest, keys[i], json_real(value));
    }
    close(sensors->output);
    sensors->reader = 0;
}

void sensors_tend(Sensors *sensors) {
    if (sensors->reader && waitpid(sensors->reader, NULL, WNOHANG) == sensors->reader)
        collect(sensors);
    if (!sensors->command || clock_now() < sensors->next)
        return;
    sensors->next = clock_now() + INTERVAL_SECONDS;
    /* One that is stuck in the kernel is not given company. */
    if (sensors->reader) {
        kill(-sensors->reader, SIGKILL);
        json_object_clear(sensors->latest);
    } else {
        start_reading(sensors);
    }
}

void sensors_add_to(const Sensors *sensors, json_t *object) {
    if (sensors->latest)
        json_object_update(object, sensors->latest);
}

void sensors_close(Sensors *sensors) {
    if (sensors->reader) {
        kill(-sensors->reader, SIGKILL);
        close(sensors->output);
    }
    json_decref(sensors->latest);
    free(sensors->command);
}
