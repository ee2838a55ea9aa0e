#include "plugin.h"

#include <myriad/grass.h>

int main() {
    myr_scatter_desc desc{};
    desc.rules.density = 1;
    myr_points points{};
    const bool scattered =
        myr_scatter(&desc, {{0, 0}, {10, 10}}, &points) == MYR_OK && points.count == 100;
    myr_points_free(&points);
    return scattered && count_visible() == 1 ? 0 : 1;
}
