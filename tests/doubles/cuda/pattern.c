/* Stands in for the kernel of patterns.ptx. */
#include "double.h"

#include <string.h>

enum { ROW = 1024, STARTS = 1021, TABLE_BYTES = 16384 };

bool read_pattern(void **arguments, struct pattern *p)
{
    uint64_t value[7];
    for (int i = 0; i < 7; i++)
        value[i] = i == 5 ? *(uint32_t *)arguments[i] : *(uint64_t *)arguments[i];
    *p = (struct pattern){.at = (uint64_t *)translate(value[0], value[1] * 8),
                          .words = value[1],
                          .start = value[2],
                          .step = value[3],
                          .rows = translate(value[4], TABLE_BYTES),
                          .shift = (unsigned)value[5],
                          .wrong = (uint64_t *)translate(value[6], 8)};
    return p->at && value[0] % 8 == 0 && kernel_reaches(find(value[0])) &&
           (!value[4] || kernel_reaches(find(value[4]))) &&
           (!value[6] || kernel_reaches(find(value[6])));
}

static uint64_t word_of_vector(const struct pattern *p, uint64_t offset)
{
    uint64_t row_bytes = (uint64_t)ROW << p->shift, row = offset / row_bytes, word;
    const uint32_t *run = (const uint32_t *)(p->rows + TABLE_BYTES) + row / STARTS * 2;
    uint64_t start = (run[0] + row % STARTS * run[1]) % STARTS;
    memcpy(&word, p->rows + (start << p->shift) + offset % row_bytes, sizeof word);
    return word;
}

/* Of several wrong words a GPU may name any. This names the last. */
void run_pattern(const struct pattern *p)
{
    for (uint64_t i = 0, value = p->start; i < p->words; i++, value += p->step) {
        uint64_t word = p->rows ? word_of_vector(p, value) : value;
        if (!p->wrong)
            p->at[i] = word;
        else if (p->at[i] != word)
            *p->wrong = i;
    }
}
