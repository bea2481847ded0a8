/* Copies a view of an array into C order, in the type that a computation wants. */

KERNEL gather(global void *restrict target, global const void *restrict source,
              struct gather_pass pass)
{
    FOR_SPAN (index, pass.count) {
        uint rest = index, at = pass.offset;
        bool exists = true;
        UNROLL_ON_GPU
        for (uint i = 0; i < MAX_RANK; i++) {
            if (i == pass.rank)
                break;
            struct view_axis axis = pass.axis[i];
            uint outer = i + 1 == pass.rank ? 0 : rest / axis.size;
            uint position = rest - outer * axis.size, shifted = position + axis.shift;
            exists &= position < axis.length;
            at += min(shifted, shifted - axis.length) * axis.stride;
            rest = outer;
        }
        if (pass.to <= DTYPE_UINT64) {
            ((global long *)target)[index] = exists ? load_integer(source, pass.from, at) : 0;
            continue;
        }
        complexes value = exists ? load_number(source, pass.from, at) : (complexes){0, 0};
        if (pass.to <= DTYPE_FLOAT64)
            ((global real *)target)[index] = value.re;
        else
            store_pairs(target, index, pass.conjugate ? conjugate(value) : value);
    }
}
