#include "harness/job/hand_over.h"

#include "base/clock.h"
#include "base/cpus.h"
#include "base/files.h"
#include "harness/job/rank_state.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define TIME_TO_MEET 20.0
enum { POLL_MS = 200 };

typedef struct message {
    uint64_t step;
    double value;
} message;

typedef struct address {
    struct sockaddr_un name;
    socklen_t length;
} address;

static address address_of(uint64_t key, int rank, int place)
{
    address a = {.name.sun_family = AF_UNIX};
    int length = snprintf(a.name.sun_path + 1, sizeof a.name.sun_path - 1,
                          "fabricbench-%" PRIx64 "-%d-%d", key, rank, place);
    a.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return a;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
}

/* Waiting is progress, since the side that is awake has a watchdog of its own. It counts wake-ups,
 * so that a job that was suspended whole does not run out of time. */
static bool await(int fd, double seconds)
{
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    for (int waits = 0; seconds <= 0 || waits < seconds * 1000 / POLL_MS; waits++) {
        if (poll(&wanted, 1, POLL_MS) > 0)
            return true;
        fb_tick();
    }
    return false;
}

static bool tell(int fd, message what)
{
    return send(fd, &what, sizeof what, MSG_NOSIGNAL) == sizeof what;
}

static bool hear(int fd, message *what)
{
    return recv(fd, what, sizeof *what, MSG_DONTWAIT) == sizeof *what;
}

/* Any user of the node can reach an abstract socket. */
static bool is_ours(int fd)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.uid == geteuid();
}

static int call(const address *to, double deadline)
{
    do {
        int fd = new_socket();
        if (connect(fd, (const struct sockaddr *)&to->name, to->length) == 0 && is_ours(fd))
            return fd;
        close(fd);
        fb_sleep(0.002);
    } while (fb_now() < deadline);
    return -1;
}

static int answer(int listener, double deadline)
{
    while (fb_now() < deadline && await(listener, deadline - fb_now())) {
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (is_ours(fd))
            return fd;
        close(fd);
    }
    return -1;
}

static uint64_t own_cores(void)
{
    fb_cpus allowed = fb_allowed_cpus();
    return fb_hash(&allowed, sizeof allowed);
}

fb_status fb_turns_meet(fb_turns *turns, fb_turn_order order, int rank, double timeout,
                        fb_error *error)
{
    /* Longer than the other side's watchdog takes, and shorter than the runner's. */
    *turns = (fb_turns){.order = order, .patience = timeout > 0 ? 1.5 * timeout + 8 : 0};
    if (!order.sides)
        return FB_OK;
    double limit = timeout > 0 ? fmin(timeout, TIME_TO_MEET) : TIME_TO_MEET;
    double deadline = fb_now() + limit;
    address own = address_of(order.key, rank, order.place);
    FB_AUTO_CLOSE int listener = new_socket();
    if (bind(listener, (const struct sockaddr *)&own.name, own.length) != 0 ||
        listen(listener, FB_MOST_SIDES) != 0)
        return fb_fail(error, FB_UNAVAILABLE, FB_TURNS_BROKEN "no local socket can be opened (%s)",
                       strerror(errno));
    for (int met = 0; met < order.sides - 1; met++) {
        address earlier = address_of(order.key, rank, met);
        int fd = met < order.place ? call(&earlier, deadline) : answer(listener, deadline);
        message hello;
        if (fd < 0 || !tell(fd, (message){own_cores(), order.place}) || !await(fd, limit) ||
            !hear(fd, &hello) || !(hello.value >= 0 && hello.value < order.sides))
            return fb_fail(error, FB_UNAVAILABLE,
                           FB_TURNS_BROKEN
                           "rank %d of another side did not start on this node within %g s",
                           rank, limit);
        turns->sockets[(int)hello.value] = fd;
        if (hello.step != own_cores())
            return fb_fail(
                error, FB_UNAVAILABLE,
                FB_TURNS_BROKEN "the launcher put rank %d of the sides on different cores", rank);
    }
    return FB_OK;
}

/* Sleeps through the turns of the sides at places `first` up to `end`. */
static void sleep_through(fb_turns *turns, int first, int end)
{
    for (int place = first; place < end; place++) {
        message done;
        if (!await(turns->sockets[place], turns->patience))
            fb_die(FB_UNAVAILABLE, FB_TURNS_BROKEN "another side has kept its turn for %g s",
                   turns->patience);
        if (!hear(turns->sockets[place], &done))
            fb_die(FB_UNAVAILABLE, FB_TURNS_BROKEN "another side has ended");
        turns->steps[place] = done.step;
        turns->given[place] = done.value;
    }
}

void fb_turns_begin(fb_turns *turns)
{
    sleep_through(turns, 0, turns->order.place);
}

/* Ends this side's turn, and sleeps through the rest of the cycle. */
static double finish_cycle(fb_turns *turns, const fb_job *job, uint64_t step, double value)
{
    const fb_turn_order *order = &turns->order;
    /* No rank may sleep while a peer still needs it. */
    fb_job_barrier(job);
    /* The next side last, since it takes this core at once. */
    for (int back = 1; back < order->sides; back++)
        tell(turns->sockets[(order->place + order->sides - back) % order->sides],
             (message){step, value});
    sleep_through(turns, order->place + 1, order->sides);
    for (int place = 0; place < order->sides; place++) {
        if (place == order->place)
            continue;
        if (turns->steps[place] != step)
            fb_die(FB_UNAVAILABLE, FB_TURNS_BROKEN "the sides do not measure the same sizes");
        value = fmax(value, turns->given[place]);
    }
    return value;
}

double fb_turns_pass(fb_turns *turns, const fb_job *job, uint64_t step, double value)
{
    if (!turns->order.sides)
        return value;
    value = finish_cycle(turns, job, step, value);
    fb_turns_begin(turns);
    fb_job_barrier(job);
    return value;
}

void fb_turns_end(fb_turns *turns, const fb_job *job)
{
    if (turns->order.sides)
        finish_cycle(turns, job, 0, 0);
}
