/* What today's nodes and launchers present. */
#include "base/cpus.h"
#include "base/files.h"
#include "harness/stack/ports.h"
#include "records/answer.h"
#include "stats/random.h"
#include "unit.h"

#include <errno.h>
#include <unistd.h>

/* The kernel of a node with 2,048 processors, of which the last is ours. */
int sched_getaffinity(FB_UNUSED pid_t process, size_t bytes, cpu_set_t *mask)
{
    if (8 * bytes < 2048) {
        errno = EINVAL;
        return -1;
    }
    CPU_SET_S(2047, bytes, mask);
    return 0;
}

TEST(processors_beyond_1024_are_seen)
{
    fb_cpus allowed = fb_allowed_cpus();
    assert_true(fb_has_cpu(&allowed, 2047));
    assert_false(fb_has_cpu(&allowed, 1023));
}

static void put_file(const char *folder, const char *name, const char *text)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    assert_int_equal(fb_make_folder(folder, &(fb_error){0}), FB_OK);
    assert_int_equal(fb_write_file(path, text, strlen(text), &(fb_error){0}), FB_OK);
}

/* mlx5_0 and so on, as sysfs lays them out. Each function from `special` on also gets `file`. */
static size_t count_data_ports(int functions, const char *layer, int special, const char *file,
                               const char *text)
{
    FB_AUTO(fb_scratch) root = {0};
    assert_int_equal(fb_scratch_open(&root, &(fb_error){0}), FB_OK);
    for (int i = 0; i < functions; i++) {
        FB_AUTO_FREE char *pci = fb_format("%s/pci/0000:05:00.%d", root.path, i),
                          *adapter = fb_format("%s/infiniband/mlx5_%d", pci, i),
                          *port = fb_format("%s/ports/1", adapter),
                          *device = fb_format("%s/device", adapter),
                          *listed = fb_format("%s/mlx5_%d", root.path, i);
        put_file(port, "state", "4: ACTIVE");
        put_file(port, "rate", "100 Gb/sec (2X HDR)");
        put_file(port, "link_layer", layer);
        if (i >= special)
            put_file(pci, file, text);
        assert_int_equal(symlink(pci, device) | symlink(adapter, listed), 0);
    }
    FB_AUTO(fb_strings) ports = fb_active_ports(root.path);
    return ports.count;
}

TEST(the_ports_that_manage_nvswitches_are_known_with_and_without_root)
{
    assert_int_equal(count_data_ports(4, "InfiniBand", 2, "vpd", "VA MLX:SMDL=SW_MNG"), 0);
    assert_int_equal(count_data_ports(4, "InfiniBand", 4, NULL, NULL), 0);
    assert_int_equal(count_data_ports(4, "InfiniBand", 0, "vpd", "VA MLX:MODL=CX755106A"), 4);
    assert_int_equal(count_data_ports(4, "InfiniBand", 2, "physfn", ""), 4);
    assert_int_equal(count_data_ports(4, "Ethernet", 4, NULL, NULL), 4);
    assert_int_equal(count_data_ports(2, "InfiniBand", 2, NULL, NULL), 2);
}

static fb_strings pieces_of(const json_t *record)
{
    FB_AUTO(fb_text) printed = {0};
    FILE *file = tmpfile();
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    fb_print_answer(record);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    rewind(file);
    for (int byte; (byte = fgetc(file)) != EOF;)
        fb_text_add(&printed, "%c", byte);
    fclose(file);
    return fb_split(fb_text_get(&printed), "\n");
}

TEST(answers_are_whole_however_their_lines_are_mixed_and_never_if_one_is_cut)
{
    enum { NODES = 5 };
    setenv(FB_IN_PIECES, "1", 1);
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        fb_strings pieces[NODES];
        size_t next[NODES] = {0}, left = 0, found = 0;
        FB_AUTO(fb_text) output = {0};
        for (int i = 0; i < NODES; i++) {
            json_auto_t *record = json_pack("{ss,si,so}", "type", "stack", "node", i, "text",
                                            json_sprintf("%*s", 2000 + (int)seed * 8 + i, "é $"));
            left += (pieces[i] = pieces_of(record)).count;
        }
        pieces[0].items[1][100] = '\0';
        while (left) {
            size_t i = fb_random(&random) % NODES;
            if (next[i] < pieces[i].count && left--)
                fb_text_add(&output, "%zu: %s\r\nsrun: a remark\n", i, pieces[i].items[next[i]++]);
        }
        FB_AUTO_FREE char *joined = fb_join_answers(output.data);
        const char *at = joined;
        for (json_t *record; (record = fb_json_next_record(&at, "stack")); json_decref(record)) {
            int64_t node = fb_json_get_count(record, "node");
            assert_int_equal(strlen(fb_json_get(record, "text")), 2000 + seed * 8 + (size_t)node);
            found |= 1U << node;
        }
        assert_int_equal(found, (1 << NODES) - 2);
        for (int i = 0; i < NODES; i++)
            fb_strings_free(&pieces[i]);
    }
}

RUN_TESTS(T(processors_beyond_1024_are_seen),
          T(the_ports_that_manage_nvswitches_are_known_with_and_without_root),
          T(answers_are_whole_however_their_lines_are_mixed_and_never_if_one_is_cut))
