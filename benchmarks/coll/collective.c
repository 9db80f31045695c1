#include "coll/collective.h"

#include "base/alloc.h"

#include <stdlib.h>

static inline void start_and_wait(fb_bench_args *t)
{
    MPI_Start(t->requests);
    MPI_Wait(t->requests, MPI_STATUS_IGNORE);
}

void fb_time_persistent(fb_bench_args *t, size_t iterations)
{
    fb_time_calls(t, iterations, start_and_wait);
}

void fb_free_persistent_request(fb_bench_args *t)
{
    MPI_Request_free(t->requests);
}

void fb_allocate_vectors(fb_bench_args *t, int length)
{
    fb_vector_arguments *v = t->state = fb_alloc(1, sizeof *v);
    v->length = length;
    v->counts = fb_alloc((size_t)length, sizeof(int));
    v->recv_counts = fb_alloc((size_t)length, sizeof(int));
    v->starts = fb_alloc((size_t)length, sizeof(int));
    v->byte_starts = fb_alloc((size_t)length, sizeof(int));
    v->addresses = fb_alloc((size_t)length, sizeof(MPI_Aint));
    v->types = fb_alloc((size_t)length, sizeof(MPI_Datatype));
}

fb_status fb_open_vectors(fb_bench_args *t, FB_UNUSED fb_error *error)
{
    fb_allocate_vectors(t, t->ranks);
    return FB_OK;
}

static int count_between(const fb_bench_args *t, int from, int to)
{
    return (int)(fb_bytes_between(&t->settings->traffic, from, to) / fb_element_size(t->element));
}

void fb_fill_vectors(fb_bench_args *t)
{
    const fb_vector_arguments *v = t->state;
    for (int i = 0; v && i < v->length; i++) {
        /* A reduce-scatter splits one vector, as evenly as it can; the others send a block to each.
         */
        v->counts[i] = t->settings->benchmark->reduces
                           ? t->count / t->ranks + (i < t->count % t->ranks)
                           : t->count;
        v->starts[i] = i ? v->starts[i - 1] + v->counts[i - 1] : 0;
        v->addresses[i] = (MPI_Aint)((size_t)i * t->size);
        v->byte_starts[i] = (int)v->addresses[i];
        v->types[i] = t->type;
        v->recv_counts[i] = v->counts[i];
    }
    for (int i = 0; v && i < (int)t->settings->traffic.ranks; i++) {
        v->counts[i] = count_between(t, t->rank, i);
        v->recv_counts[i] = count_between(t, i, t->rank);
    }
}

void fb_close_vectors(fb_bench_args *t)
{
    fb_vector_arguments *v = t->state;
    free(v->counts);
    free(v->recv_counts);
    free(v->starts);
    free(v->byte_starts);
    free(v->addresses);
    free(v->types);
    free(v->sources);
    free(v->source_blocks);
    free(v);
}

fb_blocks fb_one_block_each(FB_UNUSED const fb_bench_args *t)
{
    return (fb_blocks){1, 1};
}

fb_content fb_input_in_place(const fb_bench_args *t, FB_UNUSED int block)
{
    return t->settings->in_place ? fb_input_of(t->rank) : FB_NOTHING;
}

double fb_one_block(const fb_bench_args *t)
{
    return t->ranks > 1 ? (double)t->size : 0;
}

double fb_block_per_peer(const fb_bench_args *t)
{
    return (double)t->size * (t->ranks - 1);
}
