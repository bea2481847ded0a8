#include "client/slurm/quoting.h"

#include <stdlib.h>

#include "common/json.h"
#include "common/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

static bool is_plain(const char *word)
{
    return word[0] && !word[strspn(word, PLAIN_CHARACTERS)];
}

static bool is_printable(const char *word)
{
    char *printable = text_printable(word);
    json_t *if_utf8 = json_string(word);
    bool is_safe = if_utf8 && strcmp(printable, word) == 0;
    json_decref(if_utf8);
    free(printable);
    return is_safe;
}

typedef void byte_writer(FILE *text, unsigned char byte);

static void in_single_quotes(FILE *text, unsigned char byte)
{
    fprintf(text, byte == '\'' ? "'\\%c'" : "%c", byte);
}

static void in_dollar_quotes(FILE *text, unsigned char byte)
{
    fprintf(text, byte < ' ' || byte > '~' || byte == '\'' || byte == '\\' ? "\\x%02x" : "%c",
            byte);
}

/* sbatch obeys a backslash even within quotes (get_argument in its opt.c). */
static void in_sbatch_quotes(FILE *text, unsigned char byte)
{
    fprintf(text, byte == '\'' || byte == '\\' ? "\\%c" : "%c", byte);
}

static void append(char **text, const char *word, const char *opening, byte_writer *write_byte)
{
    char *quoted = nullptr;
    size_t size;
    FILE *stream = open_memstream(&quoted, &size);
    fputs(opening, stream);
    for (const char *byte = word; *byte; byte++)
        write_byte(stream, (unsigned char)*byte);
    fputc('\'', stream);
    fclose(stream);
    text_append(text, " %s", is_plain(word) ? word : quoted);
    free(quoted);
}

void append_for_bash(char **text, const char *word)
{
    if (is_printable(word))
        append(text, word, "'", in_single_quotes);
    else
        append(text, word, "$'", in_dollar_quotes);
}

bool append_for_directive(char **text, const char *word)
{
    append(text, word, "'", in_sbatch_quotes);
    return is_printable(word);
}
