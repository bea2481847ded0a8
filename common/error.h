/* An error on its way to a person. The codes are those of the socket protocol. */
#ifndef GPUD_COMMON_ERROR_H
#define GPUD_COMMON_ERROR_H

#define PRINTF_LIKE(position) [[gnu::format(printf, position, (position) + 1)]]

enum error_code {
    ERROR_NONE = 0,
    ERROR_FAILED = 1,
    ERROR_NOT_FOUND = 2,
    ERROR_REFUSED = 3,
    ERROR_UNFINISHED = 4,
    ERROR_NO_DAEMON = 5, /* never sent: the client's own */
    ERROR_PARSE = -32700,
    ERROR_REQUEST = -32600,
    ERROR_METHOD = -32601,
    ERROR_PARAMS = -32602,
};

struct error {
    enum error_code code;
    char message[512];
};

PRINTF_LIKE(3)
void error_set(struct error *error, enum error_code code, const char *format, ...);

/* Sets the error and is false, so that a function can end with `return FAIL(...)`. */
#define FAIL(error, code, ...) (error_set(error, code, __VA_ARGS__), false)

#endif
