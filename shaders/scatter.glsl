// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then place in the page. A segment's first work group also writes its draws.
#include "plan.glsl"

layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define LEVEL (LANE / MYR_BINS)
#define GROUP 8u
#define LAST_LANES (MYR_PAGE_SIZE - 1u - LANE) // they have the fewest sums to read

shared uint totals[MYR_BINS];               // of the segment
shared uint group_totals[MYR_BINS / GROUP]; // of eight bins each
shared uint earlier[4][MYR_BINS];           // in the segment's earlier jobs, by level of the sums
shared uint members[MYR_HISTORY_WORDS][MYR_BINS]; // a bit for each instance in the bin
shared uint whole_pages[MYR_CELL_PAGES + 1u];
shared uint whole_bin;

uvec3 lod_eye;

// Each quarter of the work group reads one level, so that all the loads fly at once.
void read_sums() {
    uint index = job - segment.first_job, size = segment.job_count, row = segment.first_job;
    for (uint level = 0u; level < LEVEL; level++) {
        row = level == 0u ? segment.sums : row + size;
        index /= MYR_SUM_RADIX;
        size = size > MYR_SUM_RADIX ? (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX : 0u;
    }
    bool top = size > 0u && size <= MYR_SUM_RADIX;
    uint place = index % MYR_SUM_RADIX, needed = top ? size : size > 0u ? place : 0u;
    uint counts[MYR_SUM_RADIX], before = 0u, total = 0u;
    row += index - place;
    if (LEVEL == 0u) {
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
    earlier[LEVEL][BIN] = before;
    if (top)
        totals[BIN] = total;
}

// The early phase fills the segment's list from the front and the late phase from the back.
uint bin_start(uint bin) {
    uint before = 0u, total = 0u;
    for (uint k = 0u; k < GROUP; k++) {
        before += k < bin / GROUP ? group_totals[k] : 0u;
        before += k < bin % GROUP ? totals[bin - bin % GROUP + k] : 0u;
        total += group_totals[k];
    }
    return pass.lists + segment.list + before + (pass.late != 0u ? segment.list_capacity - total : 0u);
}

uint job_start(uint bin) {
    return bin_start(bin) + earlier[0][bin] + earlier[1][bin] + earlier[2][bin] + earlier[3][bin];
}

void write_draw(myr_gpu_order order, uint draw, uint list, uint instances, uint meshes) {
    uint at = pass.draws + draw * MYR_DRAW_WORDS;
#ifdef ATTRIBUTES
    uint base_instance = list;
#else
    uint base_instance = at / MYR_DRAW_WORDS;
#endif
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
void write_draws(myr_gpu_order order) {
    for (uint k = LAST_LANES; k < segment.order_count; k += MYR_PAGE_SIZE) {
        if (k >= MYR_PAGE_SIZE)
            order = load_order(segment.first_order + k);
        uint list = bin_start(order.first_bin), copies = order.packing >> 16;
        uint count = bin_start(order.first_bin + segment.bucket_count) - list;
        write_draw(order, order.draw, list, count / copies, copies);
        if (copies > 1u)
            write_draw(order, order.draw + 1u, list + count - count % copies, 1u, count % copies);
        if (VIEW.tally != ~0u)
            tally_triangles(count, order.index_count / 3u);
    }
    if (LAST_LANES == 0u && VIEW.tally != ~0u)
        atomicAdd(tally[VIEW.tally + (pass.late != 0u ? MYR_TALLY_LATE : MYR_TALLY_DRAWN)], bin_start(MYR_BINS) - bin_start(0u));
}

void write_member(uint bin, uint fade) {
    uint at = job_start(bin) + uint(bitCount(members[LANE / 32u][bin] & (1u << LANE % 32u) - 1u));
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
    if (key >= KEY_FADING) {
        MyrStored stored = load_instance();
        precise float stretch = stored.stretch * space.stretch;
        float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
        fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
        write_member(bin + bins_per_lod(), fade);
        fade |= MYR_FADE_OUT;
    }
    write_member(bin, fade);
}

void write_whole_pages() {
    uint at = job_start(whole_bin) + LANE;
    for (uint k = 1u; k <= whole_pages[0] >> 16; k++) {
        uint count = whole_pages[k] & 0xffffu;
        if (LANE < count)
            results[at] = whole_pages[k] >> 16 << MYR_PAGE_BITS | LANE;
        at += count;
    }
}

void main() {
    load_job();
    uint key = bitfieldExtract(scratch[keys_at() + BIN], int(8u * LEVEL), 8);
    uint own_counts = scratch[counts_at(job) + BIN / 2u];
    // This may read past the list's end, but not past the plan's.
    if (wholes != 0u && LANE <= MYR_CELL_PAGES)
        whole_pages[LANE] = plan[wholes + LANE];
    myr_gpu_order first_order;
    if (job == segment.first_job && LAST_LANES < segment.order_count) {
        first_order = load_order(segment.first_order + LAST_LANES);
        lod_eye = floatBitsToUint(VIEW.lod_eye);
    }
    read_sums();
    if (wholes != 0u && LEVEL == 0u && bitfieldExtract(own_counts, int(16u * (BIN % 2u)), 16) != 0u)
        whole_bin = BIN;
    members[LEVEL][BIN] = members[LEVEL + 4u][BIN] = 0u;
    memoryBarrierShared();
    barrier();

    if (key != 0u)
        atomicOr(members[LANE / 32u][key % KEY_FADING - 1u], 1u << LANE % 32u);
    if (key >= KEY_FADING)
        atomicOr(members[LANE / 32u][key % KEY_FADING - 1u + bins_per_lod()], 1u << LANE % 32u);
    if (LANE < MYR_BINS / GROUP) {
        uint sum = 0u;
        for (uint k = 0u; k < GROUP; k++)
            sum += totals[LANE * GROUP + k];
        group_totals[LANE] = sum;
    }
    memoryBarrierShared();
    barrier();

    if (wholes != 0u)
        write_whole_pages();
    if (key != 0u)
        write_instance(key);
    if (job == segment.first_job)
        write_draws(first_order);
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_PAGE_SIZE)
        tally[pass.stale_sums + k] = 0u;
}
