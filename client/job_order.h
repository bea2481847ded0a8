/* A job as the command line gives it, turned into a submit. */
#ifndef GPUD_CLIENT_JOB_ORDER_H
#define GPUD_CLIENT_JOB_ORDER_H

#include "client/invocation.h"
#include "client/link.h"

struct job_order {
    json_t *params;
    struct payload payload;
    bool is_read_twice; /* to check it and to send it, so its inputs must be plain files */
};

/* All but the inputs, which may take long to read. Whatever happens, end with order_clear. */
bool order_from_words(struct job_order *order, const struct invocation *invocation,
                      struct error *error);

/* Reads the files that "inputs" names, and puts their descriptions in their places. */
bool order_read_inputs(struct job_order *order, struct error *error);

/* The daemon's reply, or nullptr. */
json_t *order_submit(const struct job_order *order, struct link *link, struct error *error);
void order_clear(struct job_order *order);

/* Prints a line of help for each kind of job. */
void print_job_kinds(void);

#endif
