/* NumPy's functions that OpenCL lacks. It is read once for each precision, whose name ends theirs.
 */

INLINE pair TYPED(pair)(real re, real im)
{
    return (pair)(re, im);
}

OUTLINE_IF_LONG ushort TYPED(to_half)(real a)
{
    ushort bits;
    vstore_half_rte(a, 0, (private half *)&bits);
    return bits;
}

OUTLINE_IF_LONG bool TYPED(is_int64)(real a)
{
    return a == trunc(a) && a >= -0x1p63f && a < 0x1p63f;
}

OUTLINE_IF_LONG real TYPED(least)(real a, real b)
{
    return a < b || isnan(a) ? a : b;
}

OUTLINE_IF_LONG real TYPED(most)(real a, real b)
{
    return a > b || isnan(a) ? a : b;
}

OUTLINE_IF_LONG real TYPED(remainder)(real a, real b)
{
    real rest = fmod(a, b);
    return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Not floor(a / b), which can round up to the next whole number. */
OUTLINE_IF_LONG real TYPED(quotient)(real a, real b)
{
    real rest = fmod(a, b);
    real whole = rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : whole == 0 ? copysign(whole, a / b) : whole;
}

OUTLINE_IF_LONG pair TYPED(cproduct)(pair a, pair b)
{
    return (pair)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Smith's method, which squares nothing. */
OUTLINE_IF_LONG pair TYPED(cquotient)(pair a, pair b)
{
    if (fabs(b.x) < fabs(b.y)) {
        a = (pair)(a.y, -a.x);
        b = (pair)(b.y, -b.x);
    }
    real ratio = b.y == 0 ? 0 : b.y / b.x;
    return (pair)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

OUTLINE_IF_LONG pair TYPED(csqrt)(pair a)
{
    real larger = sqrt(hypot(a.x, a.y) / 2 + fabs(a.x) / 2);
    real smaller = a.y == 0 ? 0 : fabs(a.y) / (2 * larger);
    return a.x >= 0 ? (pair)(larger, copysign(smaller, a.y))
                    : (pair)(smaller, copysign(larger, a.y));
}

OUTLINE_IF_LONG pair TYPED(cexp)(pair a)
{
    real size = exp(a.x);
    return (pair)(size * cos(a.y), a.y == 0 ? a.y : size * sin(a.y));
}

OUTLINE_IF_LONG pair TYPED(clog)(pair a)
{
    return (pair)(log(hypot(a.x, a.y)), atan2(a.y, a.x));
}

OUTLINE_IF_LONG pair TYPED(clog2)(pair a)
{
    return TYPED(clog)(a) / log((real)2);
}

OUTLINE_IF_LONG pair TYPED(clog10)(pair a)
{
    return TYPED(clog)(a) / log((real)10);
}

OUTLINE_IF_LONG pair TYPED(cpower)(pair a, pair b)
{
    if (all(b == 0))
        return (pair)(1, 0);
    return all(a == 0) && b.x > 0 ? (pair)0 : TYPED(cexp)(TYPED(cproduct)(b, TYPED(clog)(a)));
}

OUTLINE_IF_LONG pair TYPED(csinh)(pair a)
{
    return (pair)(sinh(a.x) * cos(a.y), cosh(a.x) * sin(a.y));
}

OUTLINE_IF_LONG pair TYPED(ccosh)(pair a)
{
    return (pair)(cosh(a.x) * cos(a.y), sinh(a.x) * sin(a.y));
}

/* By the addition formula, which unlike sinh / cosh never overflows. */
OUTLINE_IF_LONG pair TYPED(ctanh)(pair a)
{
    real x = tanh(a.x), y = tan(a.y);
    return TYPED(cquotient)((pair)(x, y), (pair)(1, x * y));
}

OUTLINE_IF_LONG pair TYPED(csin)(pair a)
{
    return TYPED(csinh)(a.yx).yx;
}

OUTLINE_IF_LONG pair TYPED(ccos)(pair a)
{
    return TYPED(ccosh)((pair)(-a.y, a.x));
}

OUTLINE_IF_LONG pair TYPED(ctan)(pair a)
{
    return TYPED(ctanh)(a.yx).yx;
}
