/* What the MPI library is, and which of its parts are at work. */
#pragma once

#include "base/text.h"

#include <mpi.h>

typedef struct fb_name {
    char text[96];
} fb_name;

typedef enum fb_call_form {
    FB_BLOCKING_FORM,
    FB_NONBLOCKING_FORM,
    FB_PERSISTENT_FORM
} fb_call_form;

/* "Open MPI 4.1.4". May be called before MPI_Init. */
fb_name fb_mpi_name(void);
const char *fb_mpi_path(void);

/* The file of a loadable Open MPI component such as "pml_ucx", or NULL. The caller frees it. */
char *fb_open_mpi_module(const char *component);
bool fb_open_mpi_has(const char *component);
/* True only where it is certain, before MPI_Init, that this MPI cannot run on UCX. */
bool fb_mpi_lacks_ucx(void);

bool fb_mpi_is_intels(void);
/* Whether it will go between nodes by libfabric, as far as can be told before MPI_Init. */
bool fb_mpi_is_on_libfabric(void);
/* After MPI_Init. */
bool fb_open_mpi_sends_by_ofi(void);

/* The part that sends point-to-point messages: "pml/ucx", "pml/ob1", "ch4:ofi". */
fb_name fb_mpi_messenger(void);
/* The part behind a window, such as "osc/sm"; empty where the MPI has no such parts. */
fb_name fb_mpi_window_component(MPI_Win window);
/* Whether the MPI says that it accepts CUDA buffers. */
bool fb_mpi_claims_cuda(void);
/* Whether it could, as far as can be told before MPI_Init. */
bool fb_mpi_built_for_cuda(void);
