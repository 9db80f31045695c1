/* Every rank has a square or a cube of cells, inside one layer of ghost cells. It sends each outer
 * face to the neighbour on that side, whose ghost cells take it. The ranks form a torus.
 * Contiguous faces lie one after another instead, as in a code that packs them itself. */
#include "application/options.h"
#include "base/alloc.h"
#include "catalog/sizes.h"
#include "coll/barrier.h"
#include "coll/collective.h"
#include "stats/random.h"

#include <inttypes.h>

enum { MOST = FB_MOST_HALO_DIMENSIONS, LOW = 0, HIGH = 1 };

/* Dimension 0 varies first in memory, so its faces are the most scattered. */
typedef struct halo {
    int dimensions, neighbors[MOST][2];
    char layout[64];
    size_t edge, strides[MOST];
    size_t packed_cells; /* of a contiguous face, or 0 */
    MPI_Datatype faces[MOST];
    fb_buffer grid;
} halo;

static fb_status find_neighbors(fb_bench_args *t, FB_UNUSED fb_error *error)
{
    halo *h = t->state = fb_alloc(1, sizeof *h);
    FB_AUTO(fb_text) layout = {0};
    int extents[MOST] = {0};
    h->dimensions = (int)t->settings->own[FB_DIMENSIONS_OPTION].cases.value;
    /* The largest extent comes first, so the scattered faces leave the rank even among two. */
    PMPI_Dims_create(t->ranks, h->dimensions, extents);
    for (int d = 0, step = 1; d < h->dimensions; step *= extents[d++]) {
        int place = t->rank / step % extents[d];
        h->neighbors[d][LOW] = t->rank + ((place + extents[d] - 1) % extents[d] - place) * step;
        h->neighbors[d][HIGH] = t->rank + ((place + 1) % extents[d] - place) * step;
        fb_text_join(&layout, "x", "%d", extents[d]);
    }
    snprintf(h->layout, sizeof h->layout, "%s ranks", fb_text_get(&layout));
    t->method = h->layout;
    return FB_OK;
}

static void close_halo(fb_bench_args *t)
{
    free(t->state);
}

/* The place in the grid of a face's `cell`, where layers 0 and edge + 1 are the ghosts. */
static size_t place_of(const halo *h, int dimension, size_t layer, size_t cell)
{
    if (h->packed_cells)
        return (4 * (size_t)dimension + (layer < 2 ? layer : 2 + layer - h->edge)) *
                   h->packed_cells +
               cell;
    size_t place = layer * h->strides[dimension];
    for (int d = 0; d < h->dimensions; d++) {
        if (d == dimension)
            continue;
        place += (1 + cell % h->edge) * h->strides[d];
        cell /= h->edge;
    }
    return place;
}

static size_t outer_layer(const halo *h, int side)
{
    return side == LOW ? 1 : h->edge;
}

static size_t ghost_layer(const halo *h, int side)
{
    return side == LOW ? 0 : h->edge + 1;
}

static uint64_t value_of(int rank, size_t place, uint64_t round)
{
    uint64_t state = (uint64_t)rank << 40 ^ place ^ round * 0xd1342543de82ef95U;
    return fb_random(&state);
}

/* Before an exchange, writes the outer cells and poisons the ghosts. After it, checks both. */
static fb_status visit_faces(const fb_bench_args *t, uint64_t round, bool after, fb_error *error)
{
    const halo *h = t->state;
    uint64_t *grid = (uint64_t *)h->grid.base;
    size_t cells = fb_transmit_size(t->settings, t->element, t->size) / sizeof *grid;
    for (int face = 0; face < 4 * h->dimensions; face++) {
        int d = face / 4, side = face % 2, ghost = face / 2 % 2;
        int owner = ghost ? h->neighbors[d][side] : t->rank;
        for (size_t cell = 0; cell < cells; cell++) {
            size_t place =
                place_of(h, d, ghost ? ghost_layer(h, side) : outer_layer(h, side), cell);
            uint64_t expected =
                value_of(owner, ghost ? place_of(h, d, outer_layer(h, !side), cell) : place, round);
            if (!after)
                grid[place] = ghost ? ~expected : expected;
            else if (grid[place] != expected)
                return fb_fail(
                    error, FB_CORRUPT,
                    "wrong data at size %zu on rank %d (%s), in %s from rank %d: dimension %d, "
                    "offset %zu, round %" PRIu64 ": expected %016" PRIx64 ", received %016" PRIx64
                    "; %s",
                    t->size, t->rank, t->job->host, ghost ? "the ghost cells" : "the face", owner,
                    d, cell * sizeof *grid, round, expected, grid[place],
                    grid[place] == ~expected ? "these bytes never arrived"
                                             : "the data is stale, misplaced or damaged");
        }
    }
    return FB_OK;
}

static void make_grid(fb_bench_args *t)
{
    halo *h = t->state;
    fb_error error;
    size_t cells = 1;
    h->edge = fb_halo_edge(h->dimensions, t->size);
    if (t->settings->own[FB_FACES_OPTION].cases.value == FB_CONTIGUOUS_FACES) {
        h->packed_cells = fb_transmit_size(t->settings, t->element, t->size) / sizeof(double);
        cells = 4 * (size_t)h->dimensions * h->packed_cells;
    }
    for (int d = 0; h->packed_cells && d < h->dimensions; d++)
        h->faces[d] = MPI_DOUBLE;
    for (int d = 0; !h->packed_cells && d < h->dimensions; d++) {
        int whole[MOST], face[MOST], corner[MOST] = {0};
        for (int other = 0; other < h->dimensions; other++) {
            whole[other] = (int)h->edge + 2;
            face[other] = other == d ? 1 : (int)h->edge;
        }
        PMPI_Type_create_subarray(h->dimensions, whole, face, corner, MPI_ORDER_FORTRAN, MPI_DOUBLE,
                                  &h->faces[d]);
        PMPI_Type_commit(&h->faces[d]);
        h->strides[d] = cells;
        cells *= h->edge + 2;
    }
    h->grid = (fb_buffer){.bytes = cells * sizeof(double), .kind = FB_HOST};
    if (fb_buffer_allocate(&h->grid, &error))
        fb_die(error.status, "%s", error.text);
    visit_faces(t, 0, false, &error);
}

static void free_grid(fb_bench_args *t)
{
    halo *h = t->state;
    for (int d = 0; !h->packed_cells && d < h->dimensions; d++)
        PMPI_Type_free(&h->faces[d]);
    fb_buffer_release(&h->grid);
}

/* A tag for each direction, since both neighbours may be one rank. */
static inline void exchange(fb_bench_args *t)
{
    const halo *h = t->state;
    double *grid = (double *)h->grid.base;
    MPI_Request requests[4 * MOST];
    int faces = 2 * h->dimensions, count = (int)FB_MAX(h->packed_cells, 1);
    for (int face = 0; face < faces; face++)
        MPI_Irecv(grid + place_of(h, face / 2, ghost_layer(h, face % 2), 0), count,
                  h->faces[face / 2], h->neighbors[face / 2][face % 2],
                  FB_FIRST_FREE_TAG + (face ^ 1), t->comm, &requests[face]);
    for (int face = 0; face < faces; face++)
        MPI_Isend(grid + place_of(h, face / 2, outer_layer(h, face % 2), 0), count,
                  h->faces[face / 2], h->neighbors[face / 2][face % 2], FB_FIRST_FREE_TAG + face,
                  t->comm, &requests[faces + face]);
    MPI_Waitall(2 * faces, requests, MPI_STATUSES_IGNORE);
}

static void run(fb_bench_args *t, size_t iterations)
{
    fb_time_calls(t, iterations, exchange);
}

static fb_status check(fb_bench_args *t, fb_loop *loop, uint64_t round, fb_error *error)
{
    visit_faces(t, round, false, error);
    loop(t, 1);
    return visit_faces(t, round, true, error);
}

/* The faces that a rank sends to itself cross no link. */
static double bus_bytes(const fb_bench_args *t)
{
    const halo *h = t->state;
    int faces = 0;
    for (int d = 0; d < h->dimensions; d++)
        faces += 2 * (h->neighbors[d][LOW] != t->rank);
    return faces * (double)t->size;
}

const fb_benchmark_ops fb_halo_ops = {.run = run,
                                      .blocks = fb_no_blocks,
                                      .check = check,
                                      .bus_bytes = bus_bytes,
                                      .own_clock = true,
                                      .open = find_neighbors,
                                      .setup_size = make_grid,
                                      .teardown_size = free_grid,
                                      .close = close_halo};
