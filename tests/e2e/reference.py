"""Pi by Chudnovsky's series in Python's own integers: nothing in common with gpud."""

import functools
import math
import sys

LONGEST = 100_000
SHA256_OF_A_MILLION = "b50ea720602439dcb8a56265b75fadfa4d0a0fbd46d9705693dde14b8a053fb0"

if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)


def _split(first, end):
    if end - first == 1:
        p = -(6 * first - 5) * (2 * first - 1) * (6 * first - 1)
        return p, first**3 * 640320**3 // 24, p * (13591409 + 545140134 * first)
    middle = (first + end) // 2
    p1, q1, t1 = _split(first, middle)
    p2, q2, t2 = _split(middle, end)
    return p1 * p2, q1 * q2, t1 * q2 + p1 * t2


@functools.cache
def _digits(base):
    unit = base ** (LONGEST + 30)
    _, q, t = _split(1, unit.bit_length() // 47 + 2)
    scaled = 426880 * math.isqrt(10005 * unit * unit) * q // (13591409 * q + t)
    return format(scaled, "x" if base == 16 else "d").encode()


def pi_text(digits, base=10):
    assert digits <= LONGEST
    return b"3." + _digits(base)[1 : digits + 1] + b"\n"
