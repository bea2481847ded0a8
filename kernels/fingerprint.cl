/* The sum of word[i] * (2i + 1) modulo 2^64 over a buffer's little-endian 64-bit words, the last
 * one padded with zeros. The host takes the same sum of the bytes that reach it. */

KERNEL fingerprint(global uint *total, global const ulong *restrict words, ulong bytes)
{
    ulong count = bytes / 8, share = count / get_num_groups(0) + 1, sum = 0;
    ulong start = get_group_id(0) * share, end = min(start + share, count);
    for (ulong i = start + local_item(); i < end; i += ITEMS)
        sum += words[i] * (2 * i + 1);

    if (get_global_id(0) == 0) {
        global const uchar *rest = (global const uchar *)(words + count);
        for (uint i = 0; i < bytes % 8; i++)
            sum += ((ulong)rest[i] << 8 * i) * (2 * count + 1);
    }
    const long part[SUM_WORDS] = {sum & UINT_MAX, sum >> 32};
    add_to_total(total, part);
}
