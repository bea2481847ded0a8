/* Writes a submit's inputs to the spool as they arrive, without holding up the loop. Small ones are
 * gathered in memory instead. */
#ifndef GPUD_SERVER_UPLOAD_H
#define GPUD_SERVER_UPLOAD_H

#include "daemon/server/job_form.h"
#include "daemon/server/request.h"

/* `error` is nullptr if all the inputs have come, and any files are as durable as the record
 * asks. */
typedef void upload_done(void *context, const struct error *error);

/* Fills in the form's `small_inputs` or its record's `upload`, and the record's `checksums`.
 * With `is_repeat`, the bytes are only summed. The form must last until `done`. */
void upload_start(struct request *request, struct job_form *form, bool is_repeat, upload_done *done,
                  void *context);

/* Removes the files of an upload that no job will use. */
void upload_discard(const struct ledger *ledger, int64_t upload);

#endif
