// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then place in the page. A segment's first work group also writes its draws.
#include "plan.glsl"

layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define QUARTER (LANE / MYR_BINS)

shared uint totals[MYR_BINS];               // of the segment
shared uint bin_starts[MYR_BINS], job_starts[MYR_BINS]; // in the list
shared uint earlier[4][MYR_BINS];           // in the segment's earlier jobs, by level of the sums
shared uint members[MYR_HISTORY_WORDS][MYR_BINS]; // a bit for each instance in the bin
shared uint whole_pages[MYR_CELL_PAGES + 1u];
shared uint whole_bin;

// Each quarter of the work group reads one level, so that all the loads fly at once.
void read_sums(uint level) {
    uint index = job - segment.first_job, size = segment.job_count, row = segment.first_job;
    for (uint below = 0u; below < level; below++) {
        row = below == 0u ? segment.sums : row + size;
        index /= MYR_SUM_RADIX;
        size = size > MYR_SUM_RADIX ? (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX : 0u;
    }
    earlier[level][BIN] = 0u;
    if (size == 0u)
        return;
    bool top = size <= MYR_SUM_RADIX;
    uint place = index % MYR_SUM_RADIX, needed = top ? size : place;
    uint counts[MYR_SUM_RADIX], before = 0u, total = 0u;
    row += index - place;
    if (level == 0u) {
        for (uint k = 0u; k < MYR_SUM_RADIX; k++)
            counts[k] = k < needed ? scratch[counts_at(row + k) + BIN / 2u] : 0u;
        for (uint k = 0u; k < MYR_SUM_RADIX; k++)
            counts[k] = bitfieldExtract(counts[k], int(16u * (BIN % 2u)), 16);
    } else {
        for (uint k = 0u; k < MYR_SUM_RADIX; k++)
            counts[k] = k < needed ? tally[pass.sums + (row + k) * MYR_BINS + BIN] : 0u;
    }
    for (uint k = 0u; k < MYR_SUM_RADIX; k++) {
        before += k < place ? counts[k] : 0u;
        total += counts[k];
    }
    earlier[level][BIN] = before;
    if (top)
        totals[BIN] = total;
}

// The early phase fills the segment's list from the front and the late phase from the back.
void find_starts() {
    uint start = pass.lists + segment.list;
    if (pass.late == 0u) {
        for (uint bin = 0u; bin < MYR_BINS - 1u; bin++)
            start += bin < BIN ? totals[bin] : 0u;
    } else {
        start += segment.list_capacity;
        for (uint bin = 0u; bin < MYR_BINS; bin++)
            start -= bin < BIN ? 0u : totals[bin];
    }
    bin_starts[BIN] = start;
    job_starts[BIN] = start + earlier[0][BIN] + earlier[1][BIN] + earlier[2][BIN] + earlier[3][BIN];
}

uint count_between(uint first_bin, uint last_bin) {
    return bin_starts[last_bin] + totals[last_bin] - bin_starts[first_bin];
}

void write_draw(myr_gpu_order order, uint draw, uint list, uint instances, uint meshes) {
    uint at = pass.draws + draw * MYR_DRAW_WORDS;
#ifdef ATTRIBUTES
    uint base_instance = list;
#else
    uint base_instance = at / MYR_DRAW_WORDS;
#endif
    uvec3 lod_eye = floatBitsToUint(VIEW.lod_eye);
    uint words[MYR_DRAW_WORDS] = uint[](
        order.index_count * meshes, meshes > 0u ? instances : 0u, order.first_index, order.base_vertex, base_instance,
        lod_eye.x, lod_eye.y, lod_eye.z,
        list, order.base_vertex, order.packing, order.vertex_offset,
        segment.set, order.flags, order.number, at);
    for (uint k = 0u; k < MYR_DRAW_WORDS; k++)
        results[at + k] = words[k];
}

void tally_triangles(uint instances, uint each) {
    uint high, low;
    umulExtended(instances, each, high, low);
    uint before = atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES], low);
    atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES + 1u], high + uint(before + low < before));
}

// A packed mesh takes two draws: its full packs, and one shortened pack of the rest.
void write_draws() {
    for (uint k = LANE; k < segment.order_count; k += MYR_PAGE_SIZE) {
        myr_gpu_order order = load_order(segment.first_order + k);
        uint list = bin_starts[order.first_bin], copies = order.packing >> 16;
        uint count = count_between(order.first_bin, order.first_bin + segment.bucket_count - 1u);
        write_draw(order, order.draw, list, count / copies, copies);
        if (copies > 1u)
            write_draw(order, order.draw + 1u, list + count - count % copies, 1u, count % copies);
        if (VIEW.tally != ~0u)
            tally_triangles(count, order.index_count / 3u);
    }
    if (LANE == 0u && VIEW.tally != ~0u)
        atomicAdd(tally[VIEW.tally + (pass.late != 0u ? MYR_TALLY_LATE : MYR_TALLY_DRAWN)], count_between(0u, MYR_BINS - 1u));
}

void write_member(uint bin, uint fade) {
    uint at = job_starts[bin] + uint(bitCount(members[LANE / 32u][bin] & (1u << LANE % 32u) - 1u));
    for (uint word = 0u; word < MYR_HISTORY_WORDS - 1u; word++)
        at += word < LANE / 32u ? uint(bitCount(members[word][bin])) : 0u;
#ifdef ATTRIBUTES
    MyrStored stored = load_instance();
    mat4 matrix = mat4(basis_of(stored));
    matrix[3].xyz = position_of(stored);
    for (uint k = 0u; k < 16u; k++)
        results[at * MYR_EXPANDED_WORDS + k] = floatBitsToUint(matrix[k / 4u][k % 4u]);
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | page << MYR_PAGE_BITS | LANE;
#endif
}

void write_instance(uint key) {
    uint bin = key % KEY_FADING - 1u, fade = 0u;
    if (has(MYR_SET_FADES) && key >= KEY_FADING) {
        MyrStored stored = load_instance();
        precise float stretch = stored.stretch * SPACE.stretch;
        float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
        fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
        write_member(bin + bins_per_lod(), fade);
        fade |= MYR_FADE_OUT;
    }
    write_member(bin, fade);
}

void write_whole_pages() {
    uint at = job_starts[whole_bin] + LANE;
    for (uint k = 1u; k <= whole_pages[0] >> 16; k++) {
        uint count = whole_pages[k] & 0xffffu;
        if (LANE < count)
            results[at] = whole_pages[k] >> 16 << MYR_PAGE_BITS | LANE;
        at += count;
    }
}

void main() {
    load_job();
    uint key = bitfieldExtract(scratch[keys_at() + BIN], int(8u * QUARTER), 8);
    uint own_counts = scratch[counts_at(job) + BIN / 2u];
    // This may read past the list's end, but not past the plan's.
    if (wholes != 0u && LANE <= MYR_CELL_PAGES)
        whole_pages[LANE] = plan[wholes + LANE];
    read_sums(QUARTER);
    members[QUARTER][BIN] = members[QUARTER + 4u][BIN] = 0u;
    if (wholes != 0u && bitfieldExtract(own_counts, int(16u * (BIN % 2u)), 16) != 0u)
        whole_bin = BIN;
    barrier();

    if (key != 0u)
        atomicOr(members[LANE / 32u][key % KEY_FADING - 1u], 1u << LANE % 32u);
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicOr(members[LANE / 32u][key % KEY_FADING - 1u + bins_per_lod()], 1u << LANE % 32u);
    if (QUARTER == 3u)
        find_starts();
    barrier();

    if (job == segment.first_job)
        write_draws();
    if (wholes != 0u)
        write_whole_pages();
    if (key != 0u)
        write_instance(key);
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_PAGE_SIZE)
        tally[pass.stale_sums + k] = 0u;
}
