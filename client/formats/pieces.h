/* A file whose pieces are made on several threads, and written in order meanwhile. */
#ifndef GPUD_CLIENT_FORMATS_PIECES_H
#define GPUD_CLIENT_FORMATS_PIECES_H

#include "client/output.h"

struct pieces {
    /* Makes the piece for `count` items from `first` on, and returns its size. */
    size_t (*make)(const void *context, size_t first, size_t count, void *piece);
    const void *context;
    size_t items, items_in_piece;
    size_t most_bytes; /* of a piece */
};

bool write_pieces(const struct pieces *pieces, struct output *output, struct error *error);

#endif
