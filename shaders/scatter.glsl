// The second cull pass: a counting sort of the survivors into the visible list, by bin, then page,
// then place in the page. A segment's first work group also writes its draws.
#include "plan.glsl"

layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

shared uint totals[MYR_BINS];      // of the segment
shared uint starts[MYR_BINS];      // of this page's run in each bin
shared uint members[MYR_HISTORY_WORDS][MYR_BINS]; // a bit for each instance in the bin

uint count_of(uint level, uint row) {
    if (level == 0u)
        return scratch[counts_at(row) + LANE / 2u] >> 16u * (LANE % 2u) & 0xffffu;
    return tally[pass.sums + row * MYR_BINS + LANE];
}

// This lane's bin: x is its count in the segment's earlier jobs, if `wanted`, and y in all.
uvec2 sum_bin(bool wanted) {
    uvec2 sums = uvec2(0u);
    uint index = job - segment.first_job, size = segment.job_count, row = segment.first_job;
    for (uint level = 0u;; level++) {
        bool top = size <= MYR_SUM_RADIX;
        uint place = index % MYR_SUM_RADIX, needed = top ? size : wanted ? place : 0u;
        for (uint k = 0u; k < MYR_SUM_RADIX; k++) {
            uint count = k < needed ? count_of(level, row + index - place + k) : 0u;
            sums += uvec2(k < place ? count : 0u, top ? count : 0u);
        }
        if (top)
            return sums;
        row = level == 0u ? segment.sums : row + size;
        index /= MYR_SUM_RADIX;
        size = (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
    }
}

uint total_of(uint first, uint end) {
    uint sum = 0u;
    for (uint bin = first; bin < end; bin++)
        sum += totals[bin];
    return sum;
}

// The early phase fills the segment's list from the front and the late phase from the back.
uint bin_start(uint bin) {
    return segment.list + (pass.late != 0u ? segment.list_capacity - total_of(bin, MYR_BINS) : total_of(0u, bin));
}

void write_draw(myr_gpu_order order, uint draw, uint list, uint instances, uint meshes) {
    uint at = pass.draws + draw * MYR_DRAW_WORDS;
#ifdef ATTRIBUTES
    uint base_instance = list;
#else
    uint base_instance = at / MYR_DRAW_WORDS;
#endif
    uvec3 eye = floatBitsToUint(VIEW.lod_eye);
    uint words[MYR_DRAW_WORDS] = uint[](
        order.index_count * meshes, meshes > 0u ? instances : 0u, order.first_index, order.base_vertex, base_instance,
        eye.x, eye.y, eye.z,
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
    for (uint k = LANE; k < segment.order_count; k += MYR_BINS) {
        myr_gpu_order order = load_order(segment.first_order + k);
        uint list = bin_start(order.first_bin), copies = order.packing >> 16;
        uint count = total_of(order.first_bin, order.first_bin + segment.bucket_count);
        write_draw(order, order.draw, list, count / copies, copies);
        if (copies > 1u)
            write_draw(order, order.draw + 1u, list + count - count % copies, 1u, count % copies);
        if (VIEW.tally != ~0u)
            tally_triangles(count, order.index_count / 3u);
    }
    if (VIEW.tally != ~0u && totals[LANE] > 0u)
        atomicAdd(tally[VIEW.tally + (pass.late != 0u ? MYR_TALLY_LATE : MYR_TALLY_DRAWN)], totals[LANE]);
}

void write_entry(uint at, uint index, uint fade) {
#ifdef ATTRIBUTES
    MyrStored stored = load_instance(index, true);
    mat4 matrix = mat4(myr_turn(SPACE, segment.flags, stored.basis));
    matrix[3].xyz = position_of(stored);
    for (uint k = 0u; k < 16u; k++)
        results[at * MYR_EXPANDED_WORDS + k] = floatBitsToUint(matrix[k / 4u][k % 4u]);
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | page << MYR_PAGE_BITS | index;
#endif
}

void write_member(uint bin, uint index, uint fade) {
    uint rank = uint(bitCount(members[index / 32u][bin] & (1u << index % 32u) - 1u));
    for (uint word = 0u; word < index / 32u; word++)
        rank += uint(bitCount(members[word][bin]));
    write_entry(starts[bin] + rank, index, fade);
}

void write_instance(uint key, uint index) {
    uint bin = key % KEY_FADING - 1u, fade = 0u;
    if (key >= KEY_FADING) {
        MyrStored stored = load_instance(index, false);
        precise float stretch = stored.stretch * SPACE.stretch;
        float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
        fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
        write_member(bin + bins_per_lod(), index, fade);
        fade |= MYR_FADE_OUT;
    }
    write_member(bin, index, fade);
}

void main() {
    load_job();
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_BINS)
        tally[pass.stale_sums + k] = 0u;
    uint summary = scratch[summary_at()];
    bool leads = job == segment.first_job, whole = summary >= SUMMARY_WHOLE;
    if (summary == 0u && !leads)
        return;

    uint keys = summary == 0u || whole ? 0u : scratch[keys_at() + LANE];
    bool wanted = LANE + 1u >= (summary & 0xffu) && LANE < (summary >> 8 & 0xffu);
    uvec2 sums = sum_bin(wanted);
    totals[LANE] = sums.y;
    for (uint word = 0u; !whole && word < MYR_HISTORY_WORDS; word++)
        members[word][LANE] = 0u;
    memoryBarrierShared();
    barrier();

    if (wanted)
        starts[LANE] = bin_start(LANE) + sums.x;
    for (uint left = keys, index = LANE; left != 0u; left >>= 8, index += MYR_BINS) {
        uint key = left & 0xffu;
        if (key != 0u)
            atomicOr(members[index / 32u][key % KEY_FADING - 1u], 1u << index % 32u);
        if (key >= KEY_FADING)
            atomicOr(members[index / 32u][key % KEY_FADING - 1u + bins_per_lod()], 1u << index % 32u);
    }
    memoryBarrierShared();
    barrier();

    for (uint index = LANE; index < (summary >> 16 & 0x1ffu); index += MYR_BINS)
        write_entry(starts[(summary & 0xffu) - 1u] + index, index, 0u);
    for (uint left = keys, index = LANE; left != 0u; left >>= 8, index += MYR_BINS)
        if ((left & 0xffu) != 0u)
            write_instance(left & 0xffu, index);
    if (leads)
        write_draws();
}
