#include "backends/nccl/log.h"

#include "backends/nccl/library.h"
#include "base/safe_line.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define MARK "fabricbench: read so far\n"

static struct {
    int pipe[2], copy;
    bool started, passes_all, passes_version;
    /* It is part of the environment. NCCL reads that again when it is told to, and setenv is not
     * safe by then. The list ends at `tail`, or else with TUNING. */
    char subsystems[512], *tail;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t marked;
    uint64_t marks_sent, marks_read;
    fb_nccl_findings findings;
} nccl_log = {
    .copy = STDERR_FILENO, .lock = PTHREAD_MUTEX_INITIALIZER, .marked = PTHREAD_COND_INITIALIZER};

/* NCCL_DEBUG_FILE may have %h for the host and %p for the process. */
static fb_status open_copy(const char *pattern, fb_error *error)
{
    FB_AUTO(fb_text) path = {0};
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    for (const char *at = pattern; *at; at++) {
        bool is_field = *at == '%' && at[1] && strchr("hp%", at[1]);
        at += is_field;
        if (is_field && *at == 'h')
            fb_text_add(&path, "%.*s", (int)strcspn(host, "."), host);
        else if (is_field && *at == 'p')
            fb_text_add(&path, "%d", getpid());
        else
            fb_text_add_bytes(&path, at, 1);
    }
    nccl_log.copy = open(path.data, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (nccl_log.copy < 0)
        return fb_fail(error, FB_ERROR, "cannot write %s: %s; change NCCL_DEBUG_FILE", path.data,
                       strerror(errno));
    return FB_OK;
}

fb_status fb_nccl_log_take_over(fb_error *error)
{
    const char *level = getenv("NCCL_DEBUG"), *file = getenv("NCCL_DEBUG_FILE"),
               *asked = getenv("NCCL_DEBUG_SUBSYS");
    nccl_log.passes_version = level && *level;
    nccl_log.passes_all = level && fb_choice_index("INFO|TRACE", level) >= 0;
    if (nccl_log.passes_version && file && *file)
        FB_TRY(open_copy(file, error));
    if (pipe2(nccl_log.pipe, O_CLOEXEC) != 0)
        return fb_fail(error, FB_ERROR, "cannot make a pipe for NCCL's log: %s", strerror(errno));
    /* A list that starts with ^ names those to leave out, and cannot be added to. */
    asked = !nccl_log.passes_all || !asked ? "BOOTSTRAP" : *asked == '^' ? "ALL" : asked;
    int length = snprintf(nccl_log.subsystems, sizeof nccl_log.subsystems,
                          "NCCL_DEBUG_SUBSYS=INIT,NET,ENV,%.400s,TUNING", asked);
    nccl_log.tail = nccl_log.subsystems + length - strlen(",TUNING");
    *nccl_log.tail = '\0';
    putenv(nccl_log.subsystems);
    FB_AUTO_FREE char *path = fb_format("/proc/self/fd/%d", nccl_log.pipe[1]);
    setenv("NCCL_DEBUG_FILE", path, 1);
    if (!nccl_log.passes_all)
        setenv("NCCL_DEBUG", "INFO", 1);
    return FB_OK;
}

static void *read_lines(FB_UNUSED void *nothing)
{
    FILE *stream = fdopen(nccl_log.pipe[0], "r");
    FB_AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stream) > 0;) {
        bool is_mark = fb_ends_with(line, MARK);
        if (!is_mark && (nccl_log.passes_all || strstr(line, " NCCL WARN ") ||
                         (nccl_log.passes_version && strstr(line, "NCCL version "))))
            fb_write_all(nccl_log.copy, line, strlen(line));
        pthread_mutex_lock(&nccl_log.lock);
        fb_nccl_read_line(&nccl_log.findings, line);
        nccl_log.marks_read += is_mark;
        pthread_cond_signal(&nccl_log.marked);
        pthread_mutex_unlock(&nccl_log.lock);
    }
    return NULL;
}

void fb_nccl_log_start(void)
{
    pthread_t reader;
    if (pthread_create(&reader, NULL, read_lines, NULL) != 0)
        fb_die(FB_ERROR, "cannot start the thread that reads NCCL's log; raise ulimit -u");
    pthread_detach(reader);
    nccl_log.started = true;
}

void fb_nccl_log_methods(bool wanted)
{
    if (!fb_nccl.ResetDebugInit)
        return;
    *nccl_log.tail = wanted ? ',' : '\0';
    fb_nccl.ResetDebugInit();
}

void fb_nccl_log_catch_up(void)
{
    if (!nccl_log.started || !fb_write_all(nccl_log.pipe[1], MARK, strlen(MARK)))
        return;
    pthread_mutex_lock(&nccl_log.lock);
    for (nccl_log.marks_sent++; nccl_log.marks_read < nccl_log.marks_sent;)
        pthread_cond_wait(&nccl_log.marked, &nccl_log.lock);
    pthread_mutex_unlock(&nccl_log.lock);
}

void fb_nccl_log_collect(fb_nccl_route *route, char *method, size_t capacity)
{
    fb_nccl_log_catch_up();
    pthread_mutex_lock(&nccl_log.lock);
    fb_nccl_route_add(route, &nccl_log.findings.route);
    fb_nccl_route_free(&nccl_log.findings.route);
    fb_copy_into(method, capacity, nccl_log.findings.method);
    *nccl_log.findings.method = '\0';
    pthread_mutex_unlock(&nccl_log.lock);
}
