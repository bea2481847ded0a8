/* A job as the client of a request may see it. */
#ifndef GPUD_SERVER_JOB_OBJECT_H
#define GPUD_SERVER_JOB_OBJECT_H

#include "daemon/server/request.h"

json_t *job_object(const struct request *request, const struct job *job);

/* For a job that is not in memory. */
json_t *record_object(const struct request *request, const struct job_record *record);

/* False if the job's result is no array. */
bool result_array(const struct job_record *record, struct array *array);

#endif
