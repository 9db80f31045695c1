/* Gives each rank a clock with its own offset and rate, and notes the true time at which it enters
 * each MPI_Barrier. At the end, rank 0 prints how far apart the ranks entered: the median of each
 * tenth of a second, at its worst. A median, since the benchmark leaves late starts out. Each
 * rank prints for how much of that time it ran, since one that waits for a core starts nothing.
 *
 * DRIFT_PPM   rank r's clock gains r times this (200)
 */
#include "fault.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { MOST_CALLS = 1 << 23, FEWEST_CALLS = 100, WINDOW = 100000000, SECOND = 1000000000 };

static int64_t firsts[MOST_CALLS], lasts[MOST_CALLS], busy_before;
static int calls;

static int read_clock(clockid_t clock, struct timespec *time)
{
    static __typeof__(clock_gettime) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "clock_gettime");
    return real(clock, time);
}

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    read_clock(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t offset;
static double drift;

__attribute__((constructor)) static void read_settings(void)
{
    offset = fault_own_rank() * 3600123456789;
    drift = (double)(fault_own_rank() * fault_setting("DRIFT_PPM", 200)) * 1e-6;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return read_clock(clock, time);
    int64_t now = nanoseconds(CLOCK_MONOTONIC);
    now += offset + (int64_t)(drift * (double)now);
    *time = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

int MPI_Barrier(MPI_Comm comm)
{
    if (!calls)
        busy_before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (calls < MOST_CALLS)
        firsts[calls++] = nanoseconds(CLOCK_MONOTONIC);
    return PMPI_Barrier(comm);
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

int MPI_Finalize(void)
{
    int64_t worst = 0;
    int windows = 0;
    int64_t busy = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - busy_before;
    printf("held its core for %d%%\n",
           (int)(100 * busy / (nanoseconds(CLOCK_MONOTONIC) - firsts[0])));
    PMPI_Allreduce(firsts, lasts, calls, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    PMPI_Allreduce(MPI_IN_PLACE, firsts, calls, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    for (int first = 0, end; first < calls; first = end) {
        for (end = first; end < calls && firsts[end] < firsts[first] + WINDOW; end++)
            lasts[end] -= firsts[end];
        if (end - first < FEWEST_CALLS)
            continue;
        qsort(lasts + first, (size_t)(end - first), sizeof *lasts, ascending);
        worst = lasts[(first + end) / 2] > worst ? lasts[(first + end) / 2] : worst;
        windows++;
    }
    if (fault_own_rank() == 0)
        printf("true starts differ by %lld ns in %d tenths of a second\n", (long long)worst,
               windows);
    return PMPI_Finalize();
}
