/* Overlap-save: cuts floating-point arrays into complex blocks, and pastes the valid parts of the
 * convolved blocks together. */

/* Takes only the numbers in a band. */
KERNEL cut_blocks(global pair *restrict blocks, global const real *restrict array,
                  struct block_pass pass)
{
    block mine = block_of_group(&pass.tiling);
    real scale = REAL_FROM(pass.scale[0]);
    UNROLL_BY_EIGHT_ON_GPU
    FOR_SPAN_OF (position, SPAN, mine.span, pass.tiling.volume) {
        uint2 at = elements_at(position, &mine, &pass.tiling);
        bool has_im = (pass.is_complex ? at.x : at.y) != NOWHERE;
        real re = at.x != NOWHERE ? array[(size_t)at.x << pass.is_complex] : 0;
        real im = has_im ? array[pass.is_complex ? 2 * (size_t)at.x + 1 : at.y] : 0;
        blocks[mine.number * pass.tiling.volume + position] =
            (pair)(only_in_band(re, pass.band), only_in_band(im, pass.band)) * scale;
    }
}

KERNEL paste_blocks(global real *restrict array, global const pair *restrict blocks,
                    struct block_pass pass)
{
    block mine = block_of_group(&pass.tiling);
    UNROLL_BY_EIGHT_ON_GPU
    FOR_SPAN_OF (position, SPAN, mine.span, pass.tiling.volume) {
        uint2 at = elements_at(position, &mine, &pass.tiling);
        pair value = blocks[mine.number * pass.tiling.volume + position] *
                     REAL_FROM(pass.scale[0]) * REAL_FROM(pass.scale[1]);
        if (at.x != NOWHERE)
            array[(size_t)at.x << pass.is_complex] = value.x;
        if ((pass.is_complex ? at.x : at.y) != NOWHERE)
            array[pass.is_complex ? 2 * (size_t)at.x + 1 : at.y] = value.y;
    }
}
