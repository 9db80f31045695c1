#include "results/read/file_kind.h"

#include "base/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

bool fb_is_named_as_no_result(const char *name)
{
    return !fnmatch("@(core?(.+([0-9]))|*.@(html|svg?(z)|png|jp?(e)g|pdf|gp|so|y?(a)ml|xml|"
                    "docx|xlsx|pptx|od[pst]))?(.@(gz|bz2|xz|zst))",
                    name, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool fb_is_packed(const char *path)
{
    static const struct {
        size_t offset;
        const char *bytes;
    } marks[] = {
        {0, "\x1f\x8b"},         /* gzip */
        {0, "\x1f\x9d"},         /* compress */
        {4, "1AY&SY"},           /* bzip2 */
        {0, "\3757zXZ"},         /* xz */
        {0, "\x28\xb5\x2f\xfd"}, /* zstd */
        {0, "\x04\x22\x4d\x18"}, /* lz4 */
        {0, "PK\3\4"},           /* zip */
        {0, "7z\xbc\xaf"},       /* 7-Zip */
        {0, "Rar!\x1a"},         /* RAR */
        {256, "\0ustar"},        /* tar */
    };
    char start[264] = "";
    FB_AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, start, sizeof start) < 0)
        return false;
    for (size_t i = 0; i < FB_COUNT(marks); i++)
        if (!memcmp(start + marks[i].offset, marks[i].bytes, 1 + strlen(marks[i].bytes + 1)))
            return true;
    return false;
}
