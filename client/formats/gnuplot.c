#include "client/formats/gnuplot.h"

#include <stdlib.h>

#include "client/tool.h"

bool run_gnuplot(const char *terminal, script_writer *write_script, const void *context,
                 struct output *output, struct error *error)
{
    static const char *const arguments[] = {"gnuplot", "--default-settings", nullptr};
    struct tool_output drawing;
    char *text = nullptr;
    size_t size;
    FILE *script = open_memstream(&text, &size);
    fprintf(script, "set terminal %s size %d,%d background 'white' font 'sans,12'\n", terminal,
            PLOT_WIDTH, PLOT_HEIGHT);
    write_script(script, context);
    fclose(script);
    bool drawn =
        run_tool(arguments, "a plot needs gnuplot, Debian's gnuplot-nox", text, &drawing, error) &&
        output_write(output, drawing.text, drawing.size, error);
    tool_output_clear(&drawing);
    free(text);
    return drawn;
}
