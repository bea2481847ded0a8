/* A number as text on the device: one digit, a point, the digits that were asked for, a newline,
 * and then the number's other digits, which guard them. */
#ifndef GPUD_COMPUTE_DIGITS_H
#define GPUD_COMPUTE_DIGITS_H

#include "daemon/compute/bignum.h"

constexpr int FRAME_BYTES = 3; /* the first digit, the point and the newline */

struct digits {
    struct device *device;
    struct kernel writer, reader;
    struct text_pass layout;
    cl_mem text, strays;
};

/* The size of the text's buffer. Until it is written, a square root can work in it. */
uint64_t digits_bytes(int places, bool hex);

/* For `count` digits after the point, of a number of `places` places. */
void digits_init(struct digits *digits, const struct arithmetic *arithmetic, uint64_t count,
                 int places);
void digits_destroy(struct digits *digits);

/* The size of the text up to and with the newline. */
uint64_t digits_result_size(const struct digits *digits);

void digits_write(struct digits *digits, struct big number);

/* Reads the text back. Its limbs are in [0, base), not yet balanced. */
struct big digits_read(struct digits *digits, cl_mem output);

/* Whether reading met only the characters it should. Waits for the device. */
bool digits_are_well_formed(struct digits *digits);

/* Whether an error after the first `guard` guard digits could not carry or borrow through them.
 * Waits for the device. */
bool digits_are_settled(struct digits *digits, unsigned guard);

#endif
