/* Moves whole runs between arrays and an item's own memory. */

#if ITEMS == 1
INLINE void load_run(private void *run, const uint size, struct row row, uint index, int offset,
                     uint lanes)
{
    if (is_plain(row, index + offset, lanes)) {
        global const void *start =
            (global const uchar *)row.data + (ulong)(row.start + index + offset) * size;
        for (uint lane = 0; lane < lanes; lane++)
            write_private(run, lane, size, read_global(start, lane, size));
    } else {
        for (uint lane = 0; lane < lanes; lane++)
            write_private(run, lane, size, element_of(row, index, offset + (int)lane, size));
    }
}

INLINE bool store_chunks(global void *result, private const void *run, const uint size,
                         const struct site *site)
{
    return false;
}
#else
/* A GPU moves a run as words, in chunks of up to 16 bytes. */
#define RUN_WORDS(size) ((RUN * (size) + 3) / 4)
#define CHUNK_BYTES(size) (RUN * (size) < 16 ? RUN * (size) : 16)
#define FOR_WORDS(word, size, stride)                                                              \
    UNROLL                                                                                         \
    for (uint word = 0; word < RUN_WORDS(size); word += (stride))

INLINE uint4 words_at(const uint *words)
{
    return (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void add_words(uint *words, uint4 bits, const uint bytes)
{
    words[0] |= bits.x;
    words[1] |= bytes > 4 ? bits.y : 0;
    words[2] |= bytes > 8 ? bits.z : 0;
    words[3] |= bytes > 8 ? bits.w : 0;
}

INLINE void pack(uint *words, uint lane, const uint size, uint4 element)
{
    add_words(words + lane * size / 4, element << lane * size % 4 * 8, size);
}

/* From anywhere in a word. A buffer ends with a whole one. */
INLINE void load_words(uint *words, const uint size, global const void *data, uint at)
{
    global const uint *start = (global const uint *)data + (ulong)at * size / 4;
    uint skipped = at * size % 4, low = start[0];
    FOR_WORDS (word, size, 1) {
        uint high = 4 * (word + 1) < skipped + RUN * size ? start[word + 1] : 0;
        words[word] = upsample(high, low) >> 8 * skipped;
        low = high;
    }
}

/* The words are taken apart only after the branches, so that the next run's loads need not wait. */
INLINE void load_run(private void *run, const uint size, struct row row, uint index, int offset,
                     uint lanes)
{
    const uint bytes = CHUNK_BYTES(size), each = bytes / size;
    uint words[RUN_WORDS(16) + 3] = {0}, at = row.start + index + offset;
    if (!is_plain(row, index + offset, RUN)) {
        UNROLL
        for (uint lane = 0; lane < RUN; lane++)
            pack(words, lane, size, element_of(row, index, offset + (int)lane, size));
    } else if (at % each == 0) {
        FOR_WORDS (word, size, 4)
            add_words(words + word, read_global(row.data, at / each + word / 4, bytes), bytes);
    } else {
        load_words(words, size, row.data, at);
    }
    UNROLL
    for (uint lane = 0; lane < RUN; lane++)
        write_private(run, lane, size, words_at(words + lane * size / 4) >> lane * size % 4 * 8);
}

/* False if the run is cut short or not aligned. */
INLINE bool store_chunks(global void *result, private const void *run, const uint size,
                         const struct site *site)
{
    const uint bytes = CHUNK_BYTES(size), each = bytes / size;
    uint words[RUN_WORDS(16) + 3] = {0};
    if (site->lanes < RUN || site->position % each != 0)
        return false;
    FOR_LANES (lane, site)
        pack(words, lane, size, read_private(run, lane, size));
    FOR_WORDS (word, size, 4)
        write_global(result, site->position / each + word / 4, bytes, words_at(words + word));
    return true;
}
#endif

/* The run at `offsets` from the site's, with `before` and `after` more elements of its row. */
OUTLINE_IF_LONG void load_window(private void *window, const uint size, const struct site *site,
                                 const uint input, const int *offsets, const uint before,
                                 const uint after)
{
    struct row row = row_beside(site, input, offsets);
  private
    void *run = (private uchar *)window + before * size;
    uint index = site->indices[0], lanes = LANES_AT(site);
    load_run(run, size, row, index, offsets[0], lanes);
    UNROLL
    for (uint i = 0; i < before; i++)
        write_private(window, i, size,
                      element_of(row, index, offsets[0] + (int)(i - before), size));
    UNROLL
    for (uint i = 0; i < after; i++)
        write_private(run, lanes + i, size,
                      element_of(row, index, offsets[0] + (int)(lanes + i), size));
}

INLINE void store_run(global void *result, private const void *run, const uint size,
                      const struct site *site)
{
    global void *start = (global uchar *)result + (ulong)site->position * size;
    if (store_chunks(result, run, size, site))
        return;
    FOR_LANES (lane, site)
        if (lane < site->lanes)
            write_global(start, lane, size, read_private(run, lane, size));
}
