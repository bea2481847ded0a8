/* metrics: the daemon's figures as Prometheus text. They hold no job's name or parameters. */
#include <stdlib.h>

#include "daemon/server/methods.h"

static void declare(FILE *text, const char *name, const char *type, const char *help)
{
    fprintf(text, "# HELP gpud_%s %s\n# TYPE gpud_%s %s\n", name, help, name, type);
}

/* `labels` has keys and values by turns, and ends with nullptr. */
static void write_sample(FILE *text, const char *name, double value, const char *const *labels)
{
    fprintf(text, "gpud_%s", name);
    for (size_t i = 0; labels[i]; i += 2) {
        fprintf(text, "%c%s=\"", i ? ',' : '{', labels[i]);
        for (const char *letter = labels[i + 1]; *letter; letter++)
            fprintf(text, strchr("\"\\", *letter) ? "\\%c" : "%c", *letter);
        fputc('"', text);
    }
    fprintf(text, "%s %.15g\n", labels[0] ? "}" : "", value);
}

#define SAMPLE(text, name, value, ...)                                                             \
    write_sample(text, name, (double)(value), (const char *const[]){__VA_ARGS__, nullptr})

static void write_jobs(FILE *text, const char *name, const struct account *account)
{
    for (enum job_state state = 0; state < JOB_STATES; state++)
        SAMPLE(text, name, account->jobs[state], "user", account->name, "state",
               job_state_names[state]);
}

static void write_disk(FILE *text, const char *name, const struct account *account)
{
    SAMPLE(text, name, account->disk_bytes, "user", account->name);
}

static void write_seconds(FILE *text, const char *name, const struct account *account)
{
    SAMPLE(text, name, account->device_seconds, "user", account->name);
}

static void write_users(FILE *text, const struct accounts *accounts)
{
    static const struct figure {
        const char *name, *type, *help;
        void (*write)(FILE *text, const char *name, const struct account *account);
    } figures[] = {
        {"jobs", "gauge", "Jobs that have not been removed.", write_jobs},
        {"disk_bytes", "gauge", "What a user's jobs count against max-disk.", write_disk},
        {"device_seconds_total", "counter", "Time that a user's jobs have run.", write_seconds},
        {nullptr},
    };
    for (const struct figure *figure = figures; figure->name; figure++) {
        declare(text, figure->name, figure->type, figure->help);
        for (size_t i = 0; i < accounts->count; i++)
            if (accounts->each[i]->name)
                figure->write(text, figure->name, accounts->each[i]);
    }
}

static double capacity_of(const struct station *station)
{
    return (double)roster_capacity(station->ledger->roster, station->index).memory;
}

static double memory_used_of(const struct station *station)
{
    return (double)station_memory_used(station);
}

static double load_of(const struct station *station)
{
    return station_load(station);
}

static double health_of(const struct station *station)
{
    return strcmp(station_health(station), "ok") == 0;
}

static double starts_of(const struct station *station)
{
    return (double)station->supervisor.starts;
}

static double displacements_of(const struct station *station)
{
    return (double)station->displacements;
}

static void write_devices(FILE *text, const struct queue *queue)
{
    static const struct figure {
        const char *name, *type, *help;
        double (*of)(const struct station *station);
    } figures[] = {
        {"device_healthy", "gauge", "Whether the device's health is ok.", health_of},
        {"device_jobs", "gauge", "Jobs running on the device.", load_of},
        {"device_memory_bytes", "gauge", "Memory that jobs may take.", capacity_of},
        {"device_memory_used_bytes", "gauge", "Memory set aside for running jobs.", memory_used_of},
        {"worker_starts_total", "counter", "Workers started for the device.", starts_of},
        {"displacements_total", "counter", "Jobs told to make way for others.", displacements_of},
        {nullptr},
    };
    for (const struct figure *figure = figures; figure->name; figure++) {
        declare(text, figure->name, figure->type, figure->help);
        for (size_t i = 0; i < queue->station_count; i++) {
            const struct device_record *device = &queue->stations[i].supervisor.device;
            SAMPLE(text, figure->name, figure->of(&queue->stations[i]), "device", device->id,
                   "name", device->name);
        }
    }
}

static void write_totals(FILE *text, const struct ledger *ledger)
{
    int64_t connections = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++)
        connections += ledger->accounts.each[i]->connections;
    declare(text, "connections", "gauge", "Open connections.");
    SAMPLE(text, "connections", connections, nullptr);
    declare(text, "jobs_ended_total", "counter", "Jobs that have ended.");
    for (enum job_state state = JOB_DONE; state < JOB_STATES; state++)
        SAMPLE(text, "jobs_ended_total", ledger->arrivals[state], "state", job_state_names[state]);
    declare(text, "build_info", "gauge", "The daemon's version.");
    SAMPLE(text, "build_info", 1, "version", PACKAGE_VERSION);
}

void method_metrics(struct request *request)
{
    char *bytes = nullptr;
    size_t size;
    if (!request_params_done(request))
        return;
    FILE *text = open_memstream(&bytes, &size);
    write_users(text, &request->queue->ledger.accounts);
    write_devices(text, request->queue);
    write_totals(text, &request->queue->ledger);
    fclose(text);
    request_reply(request, json_pack("{ss}", "text", bytes));
    free(bytes);
}
