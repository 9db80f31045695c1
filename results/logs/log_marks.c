#include "results/logs/log_marks.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* A text that starts with '^' must start the line. */
typedef struct mark {
    const char *text, *meaning;
} mark;

static const char netpipe[] = "NetPIPE", iperf[] = "iperf", hpl[] = "HPL", qperf[] = "qperf";

static const mark foreign_formats[] = {
    {"^now starting the main loop", netpipe},
    {"^[ id] interval", iperf},
    {"^t/v n nb p q", hpl},
    {"^hplinpack ", hpl},
    {"^tcp_bw:", qperf},
    {"^tcp_lat:", qperf},
    {"^rc_bw:", qperf},
    {"^rc_lat:", qperf},
    {"^rc_rdma_", qperf},
    {"^migrated tcp ", "netperf"},
    {"^sockperf: ", "sockperf"},
    {"^stream version", "STREAM"},
    {"^function best rate", "STREAM"},
    {"^bytes #sent #ack", "libfabric's fi_pingpong"},
    {"^bytes iters total", "libfabric's fabtests"},
    {"^network tests v", "GPCNeT"},
    {"^networkload tests v", "GPCNeT"},
    {"^start mpigraph", "mpiGraph"},
    {"^ior-", "IOR"},
    {"^this is the darpa/doe hpc challenge", "HPC Challenge"},
    {"^[p2p (peer-to-peer) gpu bandwidth", "CUDA's p2pBandwidthLatencyTest"},
    {"^unidirectional p2p=", "CUDA's p2pBandwidthLatencyTest"},
    {"^[cuda bandwidth test]", "CUDA's bandwidthTest"},
    {"^rocmbandwidthtest version", "rocm-bandwidth-test"},
    {"^transferbench v", "TransferBench"},
    {"^\"nvbandwidth\"", "nvbandwidth --json (its text is read)"},
    {"^\"bw_average\"", "perftest --out_json (its text is read)"},

    {"^# osu upc", "OSU's UPC tests"},
    {"^# omb python", "OSU's Python tests"},
    {"^# omb-py", "OSU's Python tests"},
};

static const mark failures[] = {
    {"process received signal", "crash"},
    {"caught signal", "crash"},
    {"exited on signal", "crash"},
    {"segmentation fault", "crash"},
    {"(core dumped)", "crash"},
    {"bad termination of one", "crash"},
    {"^fabricbench: crash:", "crash"},
    {"oom-kill", "crash"},
    {"oom_kill", "crash"},
    {"^killed", "crash"},
    {": killed", "crash"},
    {"^term_memlimit:", "crash"},
    {"due to time limit", "timeout"},
    {"^term_runlimit:", "timeout"},
    {"job killed: walltime", "timeout"},
    {"^fabricbench: hang:", "timeout"},
    {"test timeout (", "timeout"},
    {"cancelled at", "error"},
    {"^^c", "error"},
    {"*** an error occurred in", "error"},
    {"mpi_abort", "error"},
    {"fatal error in", "error"},
    {"non-zero exit code", "error"},
    {"exited with non-zero status", "error"},
    {"exited with exit code", "error"},
    {"test nccl failure", "error"},
    {"test cuda failure", "error"},
    {"test hip failure", "error"},
    {"^completion with error", "error"},
    {"^couldn't connect to ", "error"},
    {"^failed to modify qp", "error"},
    {"^failed to complete run_iter", "error"},
};

static const char *meaning_of(const char *line, const mark *marks, size_t count)
{
    for (const mark *m = marks; m < marks + count; m++)
        if (*m->text == '^' ? *line == m->text[1] && fb_starts_with(line, m->text + 1)
                            : strstr(line, m->text) != NULL)
            return m->meaning;
    return NULL;
}

/* NetPIPE's result file has no heading, but always six decimals and then eight. */
static bool is_netpipe_row(const char *line)
{
    char rate[8], seconds[10], more;
    size_t length = strlen(line);
    return length > 9 && line[length - 9] == '.' &&
           sscanf(line, "%*[0-9] %*[0-9].%7[0-9] 0.%9[0-9]%c", rate, seconds, &more) == 2 &&
           strlen(rate) == 6 && strlen(seconds) == 8;
}

const char *fb_foreign_format(const char *line)
{
    return is_netpipe_row(line) ? netpipe
                                : meaning_of(line, foreign_formats, FB_COUNT(foreign_formats));
}

const char *fb_failure_shown(const char *line)
{
    /* Most of a large log is such lines. */
    return strstr(line, " info ") ? NULL : meaning_of(line, failures, FB_COUNT(failures));
}

bool fb_may_stop_a_launch(const char *line)
{
    static const char *const words[] = {"error:",
                                        "error while",
                                        "unable to",
                                        "no route to host",
                                        "not found",
                                        "no such file",
                                        "permission denied",
                                        "connection refused",
                                        "timed out",
                                        "not enough slots",
                                        "failure"};
    /* A script's own messages, where it is listed, are not printed yet. */
    if (*line == '#' || strstr(line, "echo ") || strstr(line, " info ") || strstr(line, "warn"))
        return false;
    for (size_t i = 0; i < FB_COUNT(words); i++)
        if (strstr(line, words[i]))
            return true;
    return false;
}

bool fb_failed_host(const char *line, char host[128])
{
    char kind[8];
    return sscanf(line, "%127[^: ]: Test %7[A-Z] failure", host, kind) == 2 ||
           sscanf(line, "Couldn't connect to %127[^: ]", host) == 1 ||
           sscanf(line, "srun: error: Node failure on %127[^:[ ]", host) == 1 ||
           sscanf(line, "ssh: connect to host %127[^: ]", host) == 1 ||
           sscanf(line, "srun: error: %127[^:[ ]: task%1[s ]", host, kind) == 2;
}

bool fb_is_library_message(const char *line)
{
    return *line == '[' || strstr(line, " info ") || strstr(line, "warn");
}
