/* Follows in_floats.cl, in a program that needs doubles too. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#undef real
#define real double
#define PI_double M_PI
