#include "harness/message.h"

#include "base/alloc.h"

#include <limits.h>
#include <stdlib.h>

MPI_Datatype fb_element_type(const fb_bench_args *t)
{
    /* MPI_CHAR is for text, and the standard allows no arithmetic on it. */
    const fb_benchmark *benchmark = t->settings->benchmark;
    MPI_Datatype byte =
        benchmark->reduces || benchmark->sizes.kind == FB_ONE_ELEMENT ? MPI_SIGNED_CHAR : MPI_CHAR;
    const MPI_Datatype types[] = {byte, MPI_INT, MPI_FLOAT, MPI_LONG, MPI_DOUBLE};
    return (int)t->element < FB_MPI_ELEMENTS ? types[t->element] : MPI_DATATYPE_NULL;
}

static MPI_Datatype indexed_type(const fb_shape *shape, MPI_Datatype element)
{
    int *lengths = fb_alloc(shape->piece_count, sizeof(int)),
        *starts = fb_alloc(shape->piece_count, sizeof(int));
    MPI_Datatype type;
    for (size_t i = 0; i < shape->piece_count; i++) {
        starts[i] = shape->pieces[i].first;
        lengths[i] = shape->pieces[i].second;
    }
    PMPI_Type_indexed((int)shape->piece_count, lengths, starts, element, &type);
    free(starts);
    free(lengths);
    return type;
}

/* More elements than an int counts: whole chunks, then the rest. */
static MPI_Datatype long_type(size_t elements, size_t width, MPI_Datatype element)
{
    enum { CHUNK = 1 << 20 };
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, element}, type;
    int lengths[2] = {(int)(elements / CHUNK), (int)(elements % CHUNK)};
    MPI_Aint starts[2] = {0, (MPI_Aint)((elements - elements % CHUNK) * width)};
    PMPI_Type_contiguous(CHUNK, element, &parts[0]);
    PMPI_Type_create_struct(lengths[1] ? 2 : 1, lengths, starts, parts, &type);
    PMPI_Type_free(&parts[0]);
    return type;
}

void fb_message_open(fb_bench_args *t)
{
    const fb_shape *shape = &t->settings->shape;
    size_t width = fb_element_size(t->element), elements = t->size / width;
    /* The v forms count displacements in elements too. */
    size_t reach =
        elements * (t->settings->benchmark->sizes.blocks == FB_ONE_BLOCK ? 1 : (size_t)t->ranks);
    MPI_Datatype element = fb_element_type(t), derived;
    if (!elements || element == MPI_DATATYPE_NULL ||
        (shape->kind == FB_PLAIN && reach <= INT_MAX)) {
        t->count = (int)elements;
        t->type = element;
        return;
    }
    if (shape->kind == FB_VECTOR)
        PMPI_Type_vector((int)(elements / (size_t)shape->stride), (int)shape->block,
                         (int)shape->stride, element, &derived);
    else if (shape->kind == FB_INDEXED)
        derived = indexed_type(shape, element);
    else if (elements <= INT_MAX)
        PMPI_Type_contiguous((int)elements, element, &derived);
    else
        derived = long_type(elements, width, element);
    PMPI_Type_create_resized(derived, 0, (MPI_Aint)t->size, &t->type);
    PMPI_Type_commit(&t->type);
    PMPI_Type_free(&derived);
    t->count = 1;
}

void fb_message_close(fb_bench_args *t)
{
    if (t->type != fb_element_type(t))
        PMPI_Type_free(&t->type);
}
