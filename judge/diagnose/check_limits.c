/* The kernel's and the shell's limits. */
#include "base/lines.h"
#include "base/units.h"
#include "judge/diagnose/node_checks.h"

#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* UCX takes some 4 MiB of shared memory and a few segments for every rank. */
#define SHARED_BYTES_PER_RANK (8 * FB_MIB)
enum { SEGMENTS_PER_RANK = 4 };

static void check_limit(fb_findings *findings, const char *check, int resource, rlim_t enough,
                        fb_level level, const char *remedy)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    fb_add_finding(findings, check, limit.rlim_cur >= enough ? FB_SOUND : level, remedy, "%s",
                   limit.rlim_cur == RLIM_INFINITY ? "unlimited"
                                                   : fb_size_word(limit.rlim_cur).text);
}

static void check_shared_memory(fb_findings *findings, uint64_t cores)
{
    struct statvfs space = {0};
    struct shminfo limits = {0};
    struct shm_info used = {0};
    statvfs("/dev/shm", &space);
    bool roomy = space.f_bavail * space.f_frsize >= cores * SHARED_BYTES_PER_RANK;
    fb_add_finding(findings, "/dev/shm", roomy ? FB_SOUND : FB_PROBLEM,
                   "Enlarge or empty it (docker run --shm-size), or use --transport sysv,cma.",
                   "%s in all%s", fb_size_word(space.f_blocks * space.f_frsize >> 20 << 20).text,
                   roomy ? "" : ", with too little free for a rank on every core");
    shmctl(0, IPC_INFO, (struct shmid_ds *)&limits);
    shmctl(0, SHM_INFO, (struct shmid_ds *)&used);
    roomy = limits.shmmni >= (uint64_t)used.used_ids + cores * SEGMENTS_PER_RANK &&
            limits.shmmax >= SHARED_BYTES_PER_RANK &&
            limits.shmall >=
                used.shm_tot + cores * SHARED_BYTES_PER_RANK / (uint64_t)sysconf(_SC_PAGESIZE);
    fb_add_finding(findings, "SysV limits", roomy ? FB_SOUND : FB_PROBLEM,
                   "Raise kernel.shmmni, shmmax and shmall, remove stale segments (ipcs -m), or "
                   "use --transport posix,cma.",
                   "%lu segments%s", (unsigned long)limits.shmmni,
                   roomy ? "" : ", with too little left for a rank on every core");
}

void fb_check_locked_memory(fb_findings *findings, bool has_rdma)
{
    check_limit(findings, "locked memory", RLIMIT_MEMLOCK, has_rdma ? RLIM_INFINITY : 0, FB_PROBLEM,
                "Set ulimit -l to unlimited where jobs start, such as in slurmd.");
}

void fb_check_limits(fb_findings *findings, bool has_rdma)
{
    char scope[16] = "0", governor[32] = "not exposed";
    fb_check_locked_memory(findings, has_rdma);
    check_limit(findings, "address space", RLIMIT_AS, RLIM_INFINITY, FB_DOUBTFUL,
                "Set ulimit -v to unlimited: MPI, UCX and CUDA map far more than they use.");
    check_limit(findings, "open files", RLIMIT_NOFILE, 1024, FB_DOUBTFUL,
                "Raise ulimit -n; tcp needs a descriptor for each peer.");
    check_shared_memory(findings, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
    fb_read_first_line("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    fb_add_finding(findings, "ptrace scope", *scope >= '2' ? FB_DOUBTFUL : FB_SOUND,
                   "Set kernel.yama.ptrace_scope to 0 or 1; without cma, large messages within a "
                   "node are slower.",
                   "%s", scope);
    fb_read_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", governor,
                       sizeof governor);
    fb_add_finding(findings, "CPU governor",
                   fb_list_has("performance,not exposed", governor) ? FB_SOUND : FB_DOUBTFUL,
                   "Run 'cpupower frequency-set -g performance', or latencies will wander.", "%s",
                   governor);
}
