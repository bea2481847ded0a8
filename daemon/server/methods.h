/* The methods of the socket protocol (docs/protocol.md). */
#ifndef GPUD_SERVER_METHODS_H
#define GPUD_SERVER_METHODS_H

#include "daemon/server/request.h"

/* submit.c */
void method_submit(struct request *request);
void method_check(struct request *request);

/* inspect.c */
void method_status(struct request *request, struct job *job);
void method_log(struct request *request, struct job *job);
void method_stats(struct request *request);

/* list.c, metrics.c */
void method_list(struct request *request);
void method_metrics(struct request *request);

/* control.c */
void method_wait(struct request *request, struct job *job);
void method_cancel(struct request *request, struct job *job);
void method_pause(struct request *request, struct job *job);
void method_resume(struct request *request, struct job *job);
void method_retry(struct request *request, struct job *job);

/* result.c, rm.c */
void method_result(struct request *request, struct job *job);
void method_rm(struct request *request, struct job *job);
void method_rm_matching(struct request *request);

/* administer.c */
void method_devices(struct request *request);
void method_shutdown(struct request *request);

#endif
