/* Cuts an expression into Python's tokens. */
#ifndef GPUD_COMPUTE_EXPRESSIONS_SCANNER_H
#define GPUD_COMPUTE_EXPRESSIONS_SCANNER_H

#include "daemon/compute/expressions/tree.h"

constexpr int MAX_NAME_LENGTH = 63;

struct token {
    enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SYMBOL } kind; /* a keyword is a symbol */
    char text[MAX_NAME_LENGTH + 1];                                  /* of a name or a symbol */
    struct passage span;
};

/* The first at or after `position`. After a mistake it is the end. */
struct token scan_token(struct tree *tree, int position);

/* The first `if` outside brackets, or else the token after the expression that starts there. */
struct token scan_to_if(struct tree *tree, int position);

/* The constant that a number is. */
int scan_number(struct tree *tree, struct passage span);

/* Whether all of it is one name. */
bool is_name(const char *text);

#endif
