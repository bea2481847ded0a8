/* A job as clients see it. */
#ifndef GPUD_SERVER_JOB_OBJECT_H
#define GPUD_SERVER_JOB_OBJECT_H

#include "daemon/queue/queue.h"

json_t *job_object(const struct queue *queue, const struct job *job);

/* For a job that is not in memory. Any thread may call it. */
json_t *record_object(const struct job_record *record);

/* False if the job's result is no array. */
bool result_array(const struct job_record *record, struct array *array);

#endif
