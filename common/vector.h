/* Vectors and affine maps in three dimensions. */
#ifndef GPUD_COMMON_VECTOR_H
#define GPUD_COMMON_VECTOR_H

#include <math.h>

struct vector {
    double x, y, z;
};

/* Takes (a, b, c) to a * axes[0] + b * axes[1] + c * axes[2] + origin. */
struct basis {
    struct vector axes[3], origin;
};

static inline struct vector scaled(struct vector a, double factor)
{
    return (struct vector){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor * b */
static inline struct vector moved(struct vector a, double factor, struct vector b)
{
    return (struct vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline double dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length_of(struct vector a)
{
    return hypot(hypot(a.x, a.y), a.z);
}

static inline double finest_of(const struct basis *basis)
{
    return fmin(length_of(basis->axes[0]),
                fmin(length_of(basis->axes[1]), length_of(basis->axes[2])));
}

static inline double determinant(const struct basis *basis)
{
    return dot(basis->axes[0], cross(basis->axes[1], basis->axes[2]));
}

static inline struct vector point_at(const struct basis *basis, struct vector at)
{
    return moved(moved(moved(basis->origin, at.x, basis->axes[0]), at.y, basis->axes[1]), at.z,
                 basis->axes[2]);
}

/* The multiples of the axes that add up to a direction, by Cramer's rule. */
static inline struct vector in_axes(const struct basis *basis, struct vector direction)
{
    const struct vector *axes = basis->axes;
    return scaled((struct vector){dot(direction, cross(axes[1], axes[2])),
                                  dot(direction, cross(axes[2], axes[0])),
                                  dot(direction, cross(axes[0], axes[1]))},
                  1 / determinant(basis));
}

#endif
