#include "daemon/compute/expressions/scanner.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"

#define NAME_LETTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char *const keywords[] = {"and", "or", "not", "if", "else", nullptr};

/* The longer ones come first. */
static const char *const symbols[] = {
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", ":=", "+", "-", "*", "/",
    "%",  "&",  "|",  "^",  "~",  "<",  ">",  "(",  ")",  "[", "]", ",", "."};

static const char *const foreign[][2] = {
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"=", "there are no keyword arguments; == compares, and (NAME := ...) names a value"},
    {"?", "write where(CONDITION, A, B)"},
    {":", "there are no slices; p[-1, 0] is a neighbour"},
};

bool is_name(const char *text)
{
    size_t length = strspn(text, NAME_LETTERS);
    return length > 0 && length <= MAX_NAME_LENGTH && !text[length] &&
           !isdigit((unsigned char)text[0]) && !keywords[choice_index(keywords, text)];
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static int base_of(const char *number)
{
    int letter = number[0] == '0' ? tolower((unsigned char)number[1]) : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* With any letters that run on from it, so that "2p" is one bad number. */
static size_t number_length(const char *text)
{
    size_t length = strspn(text, NAME_LETTERS ".");
    if (base_of(text) == 10 && tolower((unsigned char)text[length - 1]) == 'e' &&
        (text[length] == '+' || text[length] == '-'))
        length += 1 + strspn(text + length + 1, NAME_LETTERS ".");
    return length;
}

static size_t symbol_length(struct tree *tree, int position)
{
    const char *text = tree->text + position;
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(symbols) && !length; i++)
        length = starts_with(text, symbols[i]) ? strlen(symbols[i]) : 0;
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (starts_with(text, foreign[i][0]) && strlen(foreign[i][0]) > length)
            tree_fail(tree, (struct passage){position}, "%s", foreign[i][1]);
    if (!length)
        tree_fail(tree, (struct passage){position}, "this %scharacter has no meaning here",
                  isascii(*text) ? "" : "non-ASCII ");
    return length;
}

struct token scan_token(struct tree *tree, int position)
{
    position += (int)strspn(tree->text + position, " \t\r\n");
    const char *text = tree->text + position;
    struct token token = {TOKEN_END};
    size_t length = strspn(text, NAME_LETTERS);
    if (isdigit((unsigned char)text[text[0] == '.'])) {
        token.kind = TOKEN_NUMBER;
        length = number_length(text);
    } else if (length > MAX_NAME_LENGTH) {
        tree_fail(tree, (struct passage){position}, "a name may have %d letters at most",
                  MAX_NAME_LENGTH);
    } else if (*text) {
        length = length ? length : symbol_length(tree, position);
        memcpy(token.text, text, length);
        token.kind = is_name(token.text) ? TOKEN_NAME : TOKEN_SYMBOL;
    }
    token.span = (struct passage){position, position + (int)length};
    return tree->error.code ? (struct token){TOKEN_END, .span = token.span} : token;
}

/* By letters, since each level of brackets scans those within it again. */
struct token scan_to_if(struct tree *tree, int position)
{
    const char *next = tree->text + position;
    for (int depth = 0; *next;) {
        size_t word = depth == 0 ? strspn(next, NAME_LETTERS) : 0;
        depth += (*next == '(' || *next == '[') - (*next == ')' || *next == ']');
        if (depth < 0 || (depth == 0 && (*next == ',' || (word == 2 && starts_with(next, "if")))))
            break;
        next += word ? word : 1;
    }
    return scan_token(tree, (int)(next - tree->text));
}

static bool read_integer(const char *text, int128 *value)
{
    int base = base_of(text);
    const char *digits = text + (base == 10 ? 0 : 2), *known = DIGITS "abcdef";
    struct range number = {0, 0};
    for (const char *next = digits; *next; next++) {
        const char *digit = memchr(known, tolower((unsigned char)*next), (size_t)base);
        if (!digit)
            return false;
        number = range_sum(range_product(number, (struct range){base, base}),
                           (struct range){digit - known, digit - known});
    }
    *value = number.low;
    return *digits;
}

int scan_number(struct tree *tree, struct passage span)
{
    char *text = allocate((size_t)(span.end - span.start) + 1, 1), *end = text;
    for (int i = span.start; i < span.end; i++)
        if (tree->text[i] != '_')
            *end++ = tree->text[i];
    double real = strtod(text, &end);
    bool is_imaginary = tolower((unsigned char)*end) == 'j';
    int128 integer;
    int node;
    if (read_integer(text, &integer))
        node = tree_integer(tree, INTEGERS, integer, span);
    else if (base_of(text) == 10 && !end[is_imaginary])
        node = tree_float(tree, (struct type){is_imaginary ? COMPLEXES : REALS, true},
                          is_imaginary ? __builtin_complex(0.0, real) : real, span);
    else
        node = tree_fail(tree, span, "this is no number; a product needs its *");
    free(text);
    return node;
}
