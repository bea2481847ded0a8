#include "client/formats/gnuplot.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/files.h"

/* All three are files in memory: nothing can block, and gnuplot overlooks a failed write. */
enum { SCRIPT, DRAWING, COMPLAINTS, STREAMS };

static bool run(const int streams[STREAMS], struct error *error)
{
    char *arguments[] = {(char[]){"gnuplot"}, (char[]){"--default-settings"}, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = -1;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    int cause = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return FAIL(error, ERROR_FAILED, "a plot needs gnuplot (Debian's gnuplot-nox): %s",
                    strerror(cause));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    char said[256] = "";
    bool has_spoken = pread(streams[COMPLAINTS], said, sizeof said - 1, 0) > 0;
    return status == 0 || FAIL(error, ERROR_FAILED, "gnuplot failed: %s",
                               has_spoken ? said + strspn(said, " \n") : "it gave no reason");
}

static bool copy_drawing(int drawing, struct output *output, struct error *error)
{
    char chunk[1 << 16];
    bool written = true;
    lseek(drawing, 0, SEEK_SET);
    for (ssize_t size; written && (size = read(drawing, chunk, sizeof chunk)) > 0;)
        written = output_write(output, chunk, (size_t)size, error);
    return written;
}

static bool draw(const char *script, struct output *output, struct error *error)
{
    int streams[STREAMS];
    bool ready = true;
    for (int i = 0; i < STREAMS; i++)
        ready &= (streams[i] = memfd_create("gnuplot", MFD_CLOEXEC)) >= 0;
    ready = ready && write_all(streams[SCRIPT], script, strlen(script)) &&
            lseek(streams[SCRIPT], 0, SEEK_SET) == 0;
    bool drawn = ready ? run(streams, error) && copy_drawing(streams[DRAWING], output, error)
                       : FAIL(error, ERROR_FAILED, "cannot run gnuplot: %s", strerror(errno));
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    return drawn;
}

bool run_gnuplot(const char *terminal, script_writer *write_script, const void *context,
                 struct output *output, struct error *error)
{
    char *text = NULL;
    size_t size;
    FILE *script = open_memstream(&text, &size);
    fprintf(script, "set terminal %s size %d,%d background 'white' font 'sans,12'\n", terminal,
            PLOT_WIDTH, PLOT_HEIGHT);
    write_script(script, context);
    fclose(script);
    bool drawn = draw(text, output, error);
    free(text);
    return drawn;
}
