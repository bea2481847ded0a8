/* The kernels and the SQL, which scripts/embed compiles into the daemon. */
#ifndef GPUD_COMMON_EMBEDDED_H
#define GPUD_COMMON_EMBEDDED_H

struct embedded_file {
    const char *name; /* without its folder */
    const unsigned char *text;
};

/* Each list is in order of name, and ends with a null name. */
extern const struct embedded_file embedded_kernels[], embedded_queue_schema[],
    embedded_checkpoint_schema[];

#endif
