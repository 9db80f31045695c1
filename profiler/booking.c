#include "profiler/booking.h"

/* Bytes that take about as long as an empty message, for sharing a wait out. */
enum { MESSAGE_WEIGHT = 4096 };

static fb_call_kind started_send = {"Start (send)", .role = FB_NONBLOCKING_SEND},
                    started_receive = {"Start (receive)", .role = FB_RECEIVE},
                    other_half = {"Sendrecv (receive)", .role = FB_RECEIVE};

/* Of this rank. Only `open` and `open_receives` must come out exact among threads. */
static struct {
    atomic_int open, open_receives;
    _Atomic uint64_t receives, burst;
} flight = {.burst = 1};
static _Thread_local fb_peers matched_peers __attribute__((tls_model("initial-exec")));

#define READ(member) atomic_load_explicit(&flight.member, memory_order_relaxed)
#define RAISE(member) atomic_store_explicit(&flight.member, READ(member) + 1, memory_order_relaxed)

static void charge_all(fb_ledger *ledger, fb_ledger_row *row)
{
    fb_charge(ledger, row, 1);
    fb_settle(ledger);
}

static void note_protocol(const fb_ledger *ledger, fb_ledger_row *row)
{
    row->rendezvous += ledger->open.rendezvous;
    row->eager += !ledger->open.rendezvous && ledger->open.lane_mask;
}

void fb_book_call(const fb_call *call)
{
    charge_all(call->ledger, fb_count_call(call, FB_NO_SIZE, FB_NO_PEER));
}

void fb_book_match(const fb_call *call, MPI_Comm comm, const MPI_Status *status)
{
    matched_peers = fb_peers_of(fb_members_of(comm), status->MPI_SOURCE);
    fb_book_poll(call);
}

static fb_operation send_of(fb_call_kind *kind, fb_message message)
{
    MPI_Count lowest, extent = 0, start, span = 0;
    int64_t bytes = message.peer == MPI_PROC_NULL ? 0 : fb_bytes_of(message.count, message.type);
    if (bytes && message.type != MPI_DOUBLE && message.type != MPI_BYTE) {
        PMPI_Type_get_extent_x(message.type, &lowest, &extent);
        PMPI_Type_get_true_extent_x(message.type, &start, &span);
    }
    return (fb_operation){kind, bytes, bytes,
                          fb_peers_of(fb_members_of(message.comm), message.peer),
                          .strided = (message.count - 1) * extent + span > bytes};
}

static fb_operation receive_of(fb_call_kind *kind, fb_message message)
{
    if (message.comm == MPI_COMM_NULL)
        return (fb_operation){kind, .peers = matched_peers};
    fb_members *members = fb_members_of(message.comm);
    return (fb_operation){kind, .peers = fb_peers_of(members, message.peer),
                          .members = message.peer == MPI_ANY_SOURCE ? members : NULL};
}

static fb_ledger_row *count_send(const fb_call *call, fb_operation *send)
{
    fb_ledger_row *row = fb_count_call(call, send->size, send->peers);
    row->bytes += (uint64_t)send->bytes;
    row->blocks++;
    row->strided += send->strided;
    row->in_flight += (uint64_t)READ(open) + 1;
    row->bursts += row->last_burst != READ(burst);
    row->last_burst = READ(burst);
    send->two_way = READ(open_receives) > 0;
    send->receives = READ(receives);
    note_protocol(call->ledger, row);
    charge_all(call->ledger, row);
    return row;
}

/* With no status, it got nothing. */
static void take_status(fb_operation *receive, const MPI_Status *status)
{
    int count = 0;
    MPI_Count large;
    if (status)
        PMPI_Get_count(status, MPI_BYTE, &count);
    if (count == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &large);
    receive->bytes = receive->size = count == MPI_UNDEFINED ? large : count;
    if (receive->members && status)
        receive->peers = fb_peers_of(receive->members, status->MPI_SOURCE);
}

static fb_ledger_row *count_receive(fb_ledger *ledger, const fb_operation *receive)
{
    fb_ledger_row *row = fb_row_for(ledger, receive->kind, receive->size, receive->peers);
    row->calls++;
    row->ticks += receive->ticks;
    row->charged += (double)(int64_t)receive->ticks;
    row->bytes += (uint64_t)receive->bytes;
    row->in_flight += receive->in_flight;
    return row;
}

static void begin(fb_operation *operation, MPI_Request request)
{
    operation->in_flight = (uint64_t)++flight.open;
    operation->is_active = true;
    if (operation->kind->role == FB_RECEIVE) {
        flight.open_receives++;
        RAISE(receives);
    }
    fb_remember(request, operation);
}

void fb_book_send(const fb_call *call, fb_message message, const MPI_Request *request)
{
    fb_operation send = send_of(call->kind, message);
    fb_ledger_row *row = count_send(call, &send);
    if (request) {
        begin(&send, *request);
        return;
    }
    row->two_way += send.two_way;
    RAISE(burst);
}

void fb_book_receive(const fb_call *call, fb_message message, const MPI_Request *request,
                     const MPI_Status *status)
{
    fb_operation receive = receive_of(call->kind, message);
    receive.ticks = call->ticks;
    if (request) {
        if (receive.members)
            receive.members->users++;
        begin(&receive, *request);
        return;
    }
    take_status(&receive, status);
    receive.in_flight = (uint64_t)READ(open) + 1;
    RAISE(receives);
    RAISE(burst);
    charge_all(call->ledger, count_receive(call->ledger, &receive));
}

void fb_book_sendrecv(const fb_call *call, fb_message sent, const MPI_Status *status)
{
    fb_operation send = send_of(call->kind, sent);
    count_send(call, &send)->two_way++;
    sent.peer = status->MPI_SOURCE;
    fb_book_receive(&(fb_call){call->ledger, &other_half, 0}, sent, NULL, status);
}

void fb_book_collective(const fb_call *call, const fb_members *members, int64_t bytes, int blocks,
                        const MPI_Request *request)
{
    fb_operation whole = {call->kind, FB_MAX(bytes, 0),
                          bytes > 0 ? bytes / FB_MAX(blocks, 1) : bytes, .peers = members->all};
    fb_ledger_row *row = fb_count_call(call, whole.size, whole.peers);
    row->bytes += (uint64_t)whole.bytes;
    row->blocks += (uint64_t)blocks;
    row->ranks += (uint64_t)members->ranks;
    note_protocol(call->ledger, row);
    charge_all(call->ledger, row);
    if (request)
        begin(&whole, *request);
}

void fb_book_one_sided(const fb_call *call, int64_t bytes)
{
    fb_ledger_row *row = fb_count_call(call, bytes, FB_NO_PEER);
    row->bytes += (uint64_t)bytes;
    row->blocks++;
    charge_all(call->ledger, row);
}

void fb_book_persistent(const fb_call *call, bool sends, fb_message message, MPI_Request request)
{
    fb_operation operation =
        sends ? send_of(&started_send, message) : receive_of(&started_receive, message);
    operation.is_persistent = true;
    if (operation.members)
        operation.members->users++;
    fb_remember(request, &operation);
    fb_book_call(call);
}

void fb_book_starts(const fb_call *call, const MPI_Request *requests, int count)
{
    fb_book_poll(call);
    for (int i = 0; i < count; i++) {
        fb_operation operation;
        if (!fb_take_request(requests[i], UINT64_MAX, &operation))
            continue;
        if (operation.kind == &started_send)
            count_send(&(fb_call){call->ledger, &started_send, 0}, &operation);
        begin(&operation, requests[i]);
    }
}

/* Returns its row. */
static fb_ledger_row *end(fb_ledger *ledger, const fb_operation *begun, const MPI_Status *status,
                          double *weight)
{
    fb_operation operation = *begun;
    fb_ledger_row *row;
    flight.open--;
    if (operation.kind->role == FB_RECEIVE) {
        int cancelled = 0;
        if (status)
            PMPI_Test_cancelled(status, &cancelled);
        flight.open_receives--;
        take_status(&operation, cancelled ? NULL : status);
        operation.peers = cancelled ? FB_NO_PEER : operation.peers;
        row = count_receive(ledger, &operation);
    } else {
        row = fb_row_for(ledger, operation.kind, operation.size, operation.peers);
        row->two_way += operation.two_way || operation.receives != READ(receives);
    }
    *weight = operation.peers == FB_NO_PEER ? 1 : (double)(operation.bytes + MESSAGE_WEIGHT);
    return row;
}

void fb_book_completions(const fb_call *call, fb_waited waited, int count, const int *indices,
                         const MPI_Status *statuses)
{
    struct ended {
        fb_ledger_row *row;
        double weight;
    } few[64];
    FB_AUTO_FREE struct ended *many =
        count > (int)FB_COUNT(few) ? fb_alloc((size_t)count, sizeof *many) : NULL;
    struct ended *ended = many ? many : few;
    size_t found = 0;
    double total = 0;
    fb_book_poll(call);
    for (int i = 0; i < count; i++) {
        MPI_Request request = waited.requests[indices ? indices[i] : i];
        fb_operation operation;
        if (request == MPI_REQUEST_NULL || !fb_take_request(request, waited.so_far, &operation))
            continue;
        if (operation.is_active) {
            ended[found].row = end(call->ledger, &operation, &statuses[i], &ended[found].weight);
            total += ended[found++].weight;
        }
        operation.is_active = false;
        if (operation.is_persistent)
            fb_remember(request, &operation);
        else if (operation.members)
            fb_members_release(operation.members);
    }
    for (size_t i = 0; i < found; i++)
        fb_charge(call->ledger, ended[i].row, ended[i].weight / total);
    fb_settle(call->ledger);
    RAISE(burst);
}

static void abandon(fb_ledger *ledger, const fb_operation *operation)
{
    if (operation->is_active)
        end(ledger, operation, NULL, &(double){0});
    if (operation->members)
        fb_members_release(operation->members);
}

void fb_book_freed(const fb_call *call, fb_waited waited)
{
    fb_operation operation;
    if (fb_take_request(*waited.requests, waited.so_far, &operation))
        abandon(call->ledger, &operation);
    fb_book_poll(call);
}

void fb_book_leftovers(void)
{
    for (fb_operation operation; fb_take_any_request(&operation);)
        abandon(fb_own_ledger(), &operation);
}
