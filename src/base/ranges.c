#include "base/ranges.h"

static void insert_hole(myr_ranges *ranges, size_t at, myr_range hole) {
    if (hole.count > 0)
        MYR_INSERT(&ranges->holes, at) = hole;
}

static myr_range remove_hole(myr_ranges *ranges, size_t at) {
    const myr_range hole = ranges->holes.items[at];
    MYR_ERASE(&ranges->holes, at);
    return hole;
}

myr_result myr_ranges_take(myr_env *env, myr_ranges *ranges, uint32_t count, uint32_t alignment,
                           myr_range *range) {
    *range = (myr_range){0};
    if (count == 0)
        return MYR_OK;
    /* A hole can only lie before a taken range, so this is room for every later give-back. */
    MYR_TRY(MYR_RESERVE(env, &ranges->holes, ranges->taken + 2));
    for (size_t i = 0; i <= ranges->holes.count; i++) {
        const bool at_end = i == ranges->holes.count;
        const myr_range hole =
            at_end ? (myr_range){ranges->end, ranges->limit - ranges->end} : ranges->holes.items[i];
        if (hole.count < count)
            continue;
        const uint32_t padding = (alignment - hole.first % alignment) % alignment;
        if (hole.count - count < padding)
            continue;
        *range = (myr_range){hole.first + padding, count};
        if (at_end) {
            ranges->end = range->first + count;
        } else {
            remove_hole(ranges, i);
            insert_hole(ranges, i, (myr_range){range->first + count, hole.count - count - padding});
        }
        insert_hole(ranges, i, (myr_range){hole.first, padding});
        ranges->taken++;
        return MYR_OK;
    }
    *range = (myr_range){MYR_NONE, 0};
    return MYR_OK;
}

static bool starts_before(const void *hole, const void *range) {
    return ((const myr_range *)hole)->first < ((const myr_range *)range)->first;
}

void myr_ranges_give_back(myr_ranges *ranges, myr_range range) {
    if (range.count == 0)
        return;
    const myr_range *holes = ranges->holes.items;
    size_t at = MYR_PLACE(&ranges->holes, &range, starts_before);
    if (at < ranges->holes.count && holes[at].first == range.first + range.count)
        range.count += remove_hole(ranges, at).count;
    if (at > 0 && holes[at - 1].first + holes[at - 1].count == range.first) {
        const myr_range before = remove_hole(ranges, --at);
        range = (myr_range){before.first, before.count + range.count};
    }
    if (range.first + range.count == ranges->end)
        ranges->end = range.first;
    else
        insert_hole(ranges, at, range);
    ranges->taken--;
}
