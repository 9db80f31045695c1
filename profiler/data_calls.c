/* The wrappers of the calls that move data, in each of the forms that this MPI has. */
#include "profiler/wrap.h"

#define COUNT int
#define PLACE int
#define WRAP FB_WRAP
#define FORM(name) name
#include "profiler/data_calls.def"

#if MPI_VERSION >= 4 && !defined(OPEN_MPI)
#define COUNT MPI_Count
#define PLACE MPI_Aint
#define WRAP(name, ...) FB_WRAP_AS(name##_c, name, __VA_ARGS__)
#define FORM(name) name##_c
#include "profiler/data_calls.def"
#endif
