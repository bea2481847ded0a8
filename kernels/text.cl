/* Between limbs and text. An item takes one limb: 18 decimal or 15 hexadecimal digits.
 *
 * The text is one digit, a point, `digits` digits, a newline, and then the guard digits. */

/* A longer run of zero limbs would get a wrong borrow, which the check of the text would catch. */
#define BORROW_REACH 8

INLINE int digits_in_limb(bool hex)
{
    return hex ? 15 : 18;
}

INLINE ulong text_index(const struct text_pass *pass, int place, int digit, bool hex)
{
    ulong index = (ulong)(place - 1) * digits_in_limb(hex) + digit;
    return 2 + index + (index >= pass->digits);
}

/* The limb in [0, base). What follows it has the sign of the first limb there that is not zero. */
INLINE ulong plain_limb(global const long *limbs, int place, const struct text_pass *pass)
{
    long next = 0;
    for (int i = place + 1; next == 0 && i < min(place + BORROW_REACH, pass->places); i++)
        next = limbs[i];
    long limb = limbs[place] - (next < 0);
    return limb < 0 ? limb + pass->base : limb;
}

INLINE uchar digit_character(uint value)
{
    return value < 10 ? '0' + value : 'a' + value - 10;
}

INLINE void write_limb(global uchar *text, ulong limb, int place, const struct text_pass *pass,
                       bool hex)
{
    uint radix = hex ? 16 : 10, low_digits = hex ? 8 : 9;
    ulong split_at = hex ? 1UL << 32 : 1000000000;
    uint part = limb % split_at;
    UNROLL
    for (int i = 0; i < digits_in_limb(hex); i++) {
        if (i == low_digits)
            part = limb / split_at;
        text[text_index(pass, place, digits_in_limb(hex) - 1 - i, hex)] =
            digit_character(part % radix);
        part /= radix;
    }
}

KERNEL write_text(global uchar *restrict text, global const long *restrict limbs,
                  struct text_pass pass)
{
    int place = get_global_id(0);
    if (place >= pass.places)
        return;
    ulong limb = plain_limb(limbs, place, &pass);
    if (place == 0) {
        text[0] = digit_character(limb);
        text[1] = '.';
        text[2 + pass.digits] = '\n';
    } else if (pass.hex) {
        write_limb(text, limb, place, &pass, true);
    } else {
        write_limb(text, limb, place, &pass, false);
    }
}

INLINE uint digit_value(uchar character, bool hex, bool *well_formed)
{
    uint decimal = character - '0', letter = character - 'a';
    *well_formed &= decimal < 10 || (hex && letter < 6);
    return (hex && letter < 6 ? letter + 10 : decimal) & 15;
}

INLINE ulong read_limb(global const uchar *text, int place, const struct text_pass *pass, bool hex,
                       bool *well_formed)
{
    ulong limb = 0;
    UNROLL
    for (int i = 0; i < digits_in_limb(hex); i++) {
        uchar character = text[text_index(pass, place, i, hex)];
        limb = limb * (hex ? 16 : 10) + digit_value(character, hex, well_formed);
    }
    return limb;
}

/* Gives limbs in [0, base), and counts the limbs with a stray character in `strays`. */
KERNEL read_text(global long *restrict limbs, global const uchar *restrict text,
                 global uint *strays, struct text_pass pass)
{
    int place = get_global_id(0);
    if (place >= pass.places)
        return;
    bool well_formed = true;
    if (place == 0) {
        well_formed = text[1] == '.' && text[2 + pass.digits] == '\n';
        limbs[0] = digit_value(text[0], pass.hex, &well_formed);
    } else if (pass.hex) {
        limbs[place] = read_limb(text, place, &pass, true, &well_formed);
    } else {
        limbs[place] = read_limb(text, place, &pass, false, &well_formed);
    }
    if (!well_formed)
        atomic_inc(strays);
}
