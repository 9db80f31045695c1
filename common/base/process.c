#include "base/process.h"

#include "base/clock.h"
#include "base/executor.h"
#include "base/files.h"
#include "base/lines.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_TO_CLEAN_UP 4.0

static volatile sig_atomic_t interruption;

static void remember(int number)
{
    interruption = number;
}

void fb_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = remember}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
        hangup.sa_handler != SIG_IGN) /* nohup must still work */
        sigaction(SIGHUP, &action, NULL);
}

int fb_interrupted(void)
{
    return interruption;
}

_Noreturn static void exec_child(const fb_process *process, const sigset_t *mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(process->out, STDOUT_FILENO);
    dup2(process->err, STDERR_FILENO);
    if (!process->folder || chdir(process->folder) == 0)
        execvp(process->argv[0], process->argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", process->argv[0], strerror(errno));
    _exit(FB_NOT_FOUND);
}

/* A process's state, as in "S", and its parent. False if there is no such process. */
static bool read_stat(long pid, char *state, long *parent)
{
    char path[48], line[512];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    const char *after_name =
        fb_read_first_line(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    if (!after_name || strlen(after_name) <= 4)
        return false;
    *state = after_name[2];
    *parent = strtol(after_name + 4, NULL, 10);
    return true;
}

/* Adds this process's children to `pids`, as text. */
static void list_children(fb_strings *pids)
{
    DIR *all = opendir("/proc");
    char state;
    long parent;
    for (const struct dirent *entry; all && (entry = readdir(all));)
        if (isdigit((unsigned char)*entry->d_name) &&
            read_stat(strtol(entry->d_name, NULL, 10), &state, &parent) && parent == getpid())
            fb_strings_add(pids, "%s", entry->d_name);
    if (all)
        closedir(all);
}

/* As a subreaper, this process inherits whatever the program left running. `spared` were ours
 * before. */
static void end_orphans(const fb_strings *spared)
{
    for (size_t ended = 1; ended && waitpid(-1, NULL, WNOHANG) >= 0;) {
        FB_AUTO(fb_strings) orphans = {0};
        list_children(&orphans);
        ended = 0;
        for (size_t i = 0; i < orphans.count; i++) {
            pid_t pid = (pid_t)strtol(orphans.items[i], NULL, 10);
            if (fb_strings_find(spared, orphans.items[i]) < 0 && kill(pid, SIGKILL) == 0)
                ended += waitpid(pid, NULL, 0) == pid;
        }
    }
}

static off_t bytes_written(const fb_process *process)
{
    struct stat out = {0}, err = {0};
    fstat(process->out, &out);
    fstat(process->err, &err);
    return out.st_size + err.st_size;
}

typedef struct child {
    pid_t pid; /* 0 once it has ended */
    double start, heard, asked_to_stop;
    off_t written;
} child;

/* Ends a child that is late or interrupted. Says whether it has ended. */
static bool look_after(const fb_process *process, child *c, fb_ending *ending)
{
    int status = 0;
    double now = fb_now();
    if (waitpid(c->pid, &status, WNOHANG) != 0) {
        ending->seconds = now - c->start;
        ending->code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        c->pid = 0;
        return true;
    }
    c->heard = bytes_written(process) != c->written ? now : c->heard;
    c->written = bytes_written(process);
    bool late = (process->limit > 0 && now - c->start > process->limit) ||
                (process->silence_limit > 0 && now - c->heard > process->silence_limit);
    if (c->asked_to_stop == 0 && (late || interruption)) {
        ending->timed_out = late;
        c->asked_to_stop = now;
        kill(-c->pid, SIGTERM);
        kill(-c->pid, SIGCONT);
    } else if (c->asked_to_stop > 0 && now - c->asked_to_stop > TIME_TO_CLEAN_UP) {
        kill(c->pid, SIGKILL);
    }
    if (process->while_waiting)
        process->while_waiting(process->state);
    return false;
}

typedef struct brood {
    const child *children;
    size_t count;
} brood;

/* Each child has been sent TERM, which does not reach what it has started. */
static void end_groups(const void *state)
{
    const brood *all = state;
    double deadline = fb_now() + TIME_TO_CLEAN_UP;
    char run_state;
    long parent;
    for (const child *c = all->children; c < all->children + all->count; c++) {
        while (read_stat(c->pid, &run_state, &parent) && run_state != 'Z' && fb_now() < deadline)
            fb_sleep(0.01);
        kill(-c->pid, SIGKILL);
    }
}

void fb_run_processes(const fb_process *processes, size_t count, fb_ending *endings)
{
    FB_AUTO(fb_strings) inherited = {0};
    FB_AUTO_FREE child *children = fb_alloc(count, sizeof *children);
    sigset_t child_signal, mask;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &child_signal, &mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (waitpid(-1, NULL, WNOHANG) >= 0)
        list_children(&inherited);
    for (size_t i = 0; i < count; i++) {
        endings[i] = (fb_ending){0};
        children[i] = (child){.pid = fork(), .start = fb_now(), .heard = fb_now()};
        if (children[i].pid < 0)
            fb_die(FB_ERROR, "cannot start %s: %s", processes[i].argv[0], strerror(errno));
        if (children[i].pid == 0)
            exec_child(&processes[i], &mask);
    }
    pid_t executor = fb_appoint_executor(end_groups, &(brood){children, count});
    for (size_t running = count; running;) {
        /* Rarely, so as not to take time from a rank on the same core. */
        sigtimedwait(&child_signal, NULL, &(struct timespec){.tv_nsec = 250000000});
        for (size_t i = 0; i < count; i++)
            running -= children[i].pid && look_after(&processes[i], &children[i], &endings[i]);
    }
    fb_dismiss_executor(executor);
    end_orphans(&inherited);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    for (size_t i = 0; i < count; i++)
        endings[i].interrupted = interruption != 0;
}

fb_ending fb_run_process(const fb_process *process)
{
    fb_ending ending;
    fb_run_processes(process, 1, &ending);
    return ending;
}

int fb_capture(char *const *argv, const char *folder, double limit, fb_text *output)
{
    char chunk[4096];
    FB_AUTO_CLOSE int fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
        fb_die(FB_ERROR, "cannot make a file in memory: %s", strerror(errno));
    fcntl(fd, F_SETFL, O_APPEND);
    fb_process process = {.argv = argv, .folder = folder, .out = fd, .err = fd, .limit = limit};
    int code = fb_run_process(&process).code;
    lseek(fd, 0, SEEK_SET);
    for (ssize_t length; (length = read(fd, chunk, sizeof chunk)) > 0;)
        fb_text_add_bytes(output, chunk, (size_t)length);
    return code;
}

fb_status fb_split_command(const char *command, fb_strings *words, fb_error *error)
{
    FB_AUTO(fb_text) word = {0};
    char quote = 0;
    bool in_word = false;
    for (const char *at = command;; at++) {
        if (!*at || (!quote && isspace((unsigned char)*at))) {
            if (in_word)
                fb_strings_add(words, "%s", fb_text_get(&word));
            word.length = 0;
            in_word = false;
            if (!*at)
                break;
            continue;
        }
        in_word = true;
        if (*at == quote || (!quote && (*at == '\'' || *at == '"'))) {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            at++;
        fb_text_add_bytes(&word, at, 1);
    }
    if (quote || !words->count)
        return fb_fail(error, FB_USAGE,
                       quote ? "a quote in '%s' is not closed" : "the command '%s' is empty",
                       command);
    return FB_OK;
}

char *fb_find_program(const char *name)
{
    const char *search = getenv("PATH");
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? fb_copy(name) : NULL;
    FB_AUTO(fb_strings) folders = fb_split(search ? search : "/bin:/usr/bin", ":");
    return fb_find_file(&folders, name, X_OK);
}
