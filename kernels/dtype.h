/* The types of an array's elements, which are NumPy's. Both C and OpenCL C read this file. */
#ifndef GPUD_KERNELS_DTYPE_H
#define GPUD_KERNELS_DTYPE_H

#define MAX_RANK 8
#define MAX_INPUTS 8 /* of a job */

enum dtype {
    DTYPE_BOOL,
    DTYPE_INT8,
    DTYPE_UINT8,
    DTYPE_INT16,
    DTYPE_UINT16,
    DTYPE_INT32,
    DTYPE_UINT32,
    DTYPE_INT64,
    DTYPE_UINT64,
    DTYPE_FLOAT16,
    DTYPE_FLOAT32,
    DTYPE_FLOAT64,
    DTYPE_COMPLEX64,
    DTYPE_COMPLEX128,
    DTYPES,
};

#endif
