/* Sets the precision of the files that follow. Each operation rounds by itself, as NumPy's do. */
#pragma OPENCL FP_CONTRACT OFF

#define real float
#define pair PASTE(real, 2)
#define TYPED(name) PASTE(name##_, real)
#define PI_float M_PI_F
