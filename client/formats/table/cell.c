#include "client/formats/table/cell.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/memory.h"

constexpr int LONGEST_RESPELLED = 128;

static const char *after_digits(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

/* strtod, without its hexadecimal numbers, leading spaces and overflows. nullptr if there is
 * none. */
static const char *read_real(const char *text, double *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    if (isspace((unsigned char)*text) || (digits[0] == '0' && tolower(digits[1]) == 'x'))
        return nullptr;
    errno = 0;
    *value = strtod(text, &end);
    return end == text || (errno == ERANGE && isinf(*value)) ? nullptr : end;
}

static bool is_imaginary_unit(const char *text, bool in_brackets)
{
    return text && *text && strchr("ijIJ", *text) && strcmp(text + 1, in_brackets ? ")" : "") == 0;
}

/* 1.5, 2j, 1+2j, or (1+-2j) as NumPy has written it. */
static enum cell_kind read_number(const char *text, struct cell *cell)
{
    bool in_brackets = *text == '(';
    const char *rest = read_real(text + in_brackets, &cell->re);
    if (rest && !*rest && !in_brackets)
        return CELL_REAL;
    if (is_imaginary_unit(rest, in_brackets)) {
        cell->im = cell->re;
        cell->re = 0;
        return CELL_COMPLEX;
    }
    if (!rest || (*rest != '+' && *rest != '-'))
        return CELL_WORD;
    rest = read_real(rest + (rest[0] == '+' && rest[1] == '-'), &cell->im);
    return is_imaginary_unit(rest, in_brackets) ? CELL_COMPLEX : CELL_WORD;
}

/* With decimal commas, or Fortran's D for an exponent. */
static enum cell_kind read_respelled(const char *text, struct cell *cell)
{
    char copy[LONGEST_RESPELLED];
    if (strlen(text) >= sizeof copy || (strchr(text, '.') && strchr(text, ',')))
        return CELL_WORD;
    memcpy(copy, text, strlen(text) + 1);
    for (char *odd = copy; (odd = strpbrk(odd, ",dD"));) {
        if (*odd == ',' ? !isdigit((unsigned char)odd[1]) : odd[1] != '+' && odd[1] != '-')
            return CELL_WORD;
        *odd = *odd == ',' ? '.' : 'e';
    }
    return read_number(copy, cell);
}

struct cell read_cell(const char *text)
{
    struct cell cell = {CELL_EMPTY, NO_CLUE};
    if (!*text)
        return cell;
    const char *digits = text + (*text == '-' || *text == '+'), *mark = after_digits(digits);
    if (!*mark && mark > digits) {
        errno = 0;
        cell.integer = strtoll(text, nullptr, 10);
        if (errno == 0)
            return (struct cell){CELL_INTEGER, NO_CLUE, cell.integer, (double)cell.integer};
        cell.clue = HUGE_INTEGER;
    }
    const char *first_mark = *mark == '.' ? mark : strpbrk(mark, ".,");
    bool has_comma = first_mark && *first_mark == ',';
    cell.kind = has_comma ? CELL_WORD : read_number(text, &cell);
    if (cell.kind == CELL_WORD)
        cell.kind = read_respelled(text, &cell);
    if (first_mark) {
        bool is_doubtful = first_mark == mark && mark > digits && mark - digits <= 3 &&
                           *digits != '0' && after_digits(mark + 1) == mark + 4 && !mark[4];
        cell.clue = (has_comma ? SURE_COMMA : SURE_POINT) + is_doubtful;
    }
    return cell;
}

/* Their names vary with the language, but not their forms: #DIV/0!, #NAME?, #N/A or ####. */
bool starts_with_spreadsheet_error(const char *text)
{
    size_t length = strcspn(text, ",;\t\r\n abcdefghijklmnopqrstuvwxyz");
    if (*text != '#' || length < 3 || islower((unsigned char)text[length]))
        return false;
    return strchr("!?", text[length - 1]) || (text[1] == 'N' && length <= 4) ||
           (strspn(text, "#") == length && strchr(",;\t", text[length]));
}

bool is_missing_value(const char *text)
{
    static const char *const words[] = {"NA", "N/A", "<NA>", "null", "none", "--"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return starts_with_spreadsheet_error(text);
}
