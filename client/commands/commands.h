/* gpuctl's commands. main.c has checked their options and the number of their words. */
#ifndef GPUD_CLIENT_COMMANDS_H
#define GPUD_CLIENT_COMMANDS_H

#include "client/console.h"
#include "client/invocation.h"
#include "client/link.h"

typedef enum exit_status command_function(const struct invocation *invocation, struct link *link);

command_function command_submit, command_submit_from, command_run, command_run_solo, command_slurm,
    command_status, command_list, command_wait, command_result, command_log, command_change,
    command_rm, command_devices, command_bench, command_stats, command_metrics, command_shutdown;

/* Prints a method's result as JSON or through `show`, as asked, and frees it.
 * If it is nullptr, complains of the error. */
enum exit_status report(const struct invocation *invocation, json_t *result,
                        void (*show)(const json_t *result), const struct error *error);

#endif
