/* Runs every group of tests, or those named on the command line. */
#include "groups.h"
#include "support/rig.h"

int main(int argc, char **argv) {
#define ENTRY(name) {#name, test_##name},
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {TEST_GROUPS(ENTRY)};
    int failures = 0, ran = 0;
    rig.gl = headless_open(true);
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        bool chosen = argc == 1;
        for (int i = 1; i < argc; i++)
            chosen |= strcmp(argv[i], groups[g].name) == 0;
        failures += chosen ? groups[g].run() : 0;
        ran += chosen;
    }
    headless_close(rig.gl);
    if (ran < argc - 1)
        die("A group that was named does not exist: see tests/groups.h.");
    return failures != 0;
}
