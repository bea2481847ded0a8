#include "client/formats/pieces.h"

#include <stdlib.h>
#include <sys/param.h>

#include "client/interrupt.h"
#include "common/memory.h"
#include "common/parallel.h"
#include "common/relay.h"

struct writing {
    const struct pieces *pieces;
    struct output *output;
    struct error *error;
    void *bytes[MAX_THREADS];
    size_t sizes[MAX_THREADS];
};

static bool make_piece(void *context, struct piece turn)
{
    struct writing *writing = context;
    const struct pieces *pieces = writing->pieces;
    size_t first = turn.offset / PIECE_BYTES * pieces->items_in_piece;
    if (!writing->bytes[turn.runner])
        writing->bytes[turn.runner] = reallocate(nullptr, pieces->most_bytes, 1);
    writing->sizes[turn.runner] =
        pieces->make(pieces->context, first, MIN(pieces->items_in_piece, pieces->items - first),
                     writing->bytes[turn.runner]);
    return true;
}

static bool write_piece(void *context, struct piece turn)
{
    struct writing *writing = context;
    if (interrupt_signal())
        return FAIL(writing->error, ERROR_FAILED, "interrupted");
    return output_write(writing->output, writing->bytes[turn.runner], writing->sizes[turn.runner],
                        writing->error);
}

/* A relay counts in bytes, so each piece passes for PIECE_BYTES of them. */
bool write_pieces(const struct pieces *pieces, struct output *output, struct error *error)
{
    struct writing writing = {pieces, output, error};
    struct relay relay = {
        {make_piece, write_piece}, &writing, MAX_THREADS, .first_in_any_order = true};
    bool written = relay_run(&relay, howmany(pieces->items, pieces->items_in_piece) * PIECE_BYTES);
    for (size_t i = 0; i < MAX_THREADS; i++)
        free(writing.bytes[i]);
    return written;
}
