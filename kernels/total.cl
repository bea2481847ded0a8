/* A total of SUM_WORDS 32-bit words, least significant first, that all work items add to. */

/* Adds the sum of part[i] * 2^(32 i). The parts are signed, and below 2^62. */
INLINE void add_to_total(global uint *total, const long part[SUM_WORDS])
{
    long carry = 0;
    UNROLL
    for (int i = 0; i < SUM_WORDS; i++) {
        carry += part[i];
        uint word = (uint)carry;
        carry = (carry >> 32) + (atomic_add(&total[i], word) > ~word);
    }
}
