// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then page, then place in the page. A segment's first work group also writes its draws.
#define LEFT_OUT MYR_SET_FADES
#include "plan.glsl"

layout(std430, binding = MYR_BIND_PARTS) readonly buffer Parts { myr_gpu_part parts[]; };
layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define QUARTER (LANE / MYR_BINS)

shared uint totals[MYR_BINS];                           // of the segment
shared uint bin_starts[MYR_BINS], job_starts[MYR_BINS]; // in the list
shared uint earlier[4][MYR_BINS];                       // in its earlier jobs, by level of the sums
shared uint page_counts[MYR_TESTED_PAGES - 1u][MYR_BINS];
shared uint members[MYR_TESTED_PAGES][MYR_HISTORY_WORDS][MYR_BINS]; // a bit for each instance
shared uint whole_keys[MYR_WHOLE_PAGES], whole_offsets[MYR_WHOLE_PAGES];

// Each quarter of the work group reads one level, so that all the loads fly at once.
void read_sums(uint level) {
    uint index = job - first_job, size = job_count, row = first_job;
    for (uint below = 0u; below < level; below++) {
        row = below == 0u ? first_sum_row() : row + size;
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
        start = pass.lists + next_segment.list;
        for (uint bin = 0u; bin < MYR_BINS; bin++)
            start -= bin < BIN ? 0u : totals[bin];
    }
    bin_starts[BIN] = start;
    job_starts[BIN] = start + earlier[0][BIN] + earlier[1][BIN] + earlier[2][BIN] + earlier[3][BIN];
}

uint count_between(uint first_bin, uint last_bin) {
    return bin_starts[last_bin] + totals[last_bin] - bin_starts[first_bin];
}

void write_draw(myr_gpu_part part, uint draw, uint draw_flags, uint list, uint instances, uint meshes) {
    uint at = pass.draws + draw * MYR_DRAW_WORDS;
#ifdef ATTRIBUTES
    uint base_instance = list;
#else
    uint base_instance = at / MYR_DRAW_WORDS;
#endif
    uvec3 lod_eye = floatBitsToUint(VIEW.lod_eye);
    uint words[MYR_DRAW_WORDS] = uint[](
        part.index_count * meshes, meshes > 0u ? instances : 0u, part.first_index, part.base_vertex, base_instance,
        lod_eye.x, lod_eye.y, lod_eye.z,
        list, part.base_vertex, part.packing, part.vertex_offset,
        set, draw_flags, part.number, at);
    for (uint k = 0u; k < MYR_DRAW_WORDS; k++)
        results[at + k] = words[k];
}

void tally_triangles(uint instances, uint each) {
    uint high, low;
    umulExtended(instances, each, high, low);
    uint before = atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES], low);
    atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES + 1u], high + uint(before + low < before));
}

// Orders run by part, then fading or not, then mirrored or not. A packed mesh takes two draws: its
// full packs, and one shortened pack of the rest.
void follow_order(uint index) {
    uint variant_bits = uint(has(MYR_SET_MIRRORS)) + uint(has(MYR_SET_FADES));
    uint variant = index & (1u << variant_bits) - 1u, draw = plan[pass.orders + segment.first_order + index];
    myr_gpu_part part = parts[SET.first_part + (index >> variant_bits)];
    if (draw == ~0u)
        return;
    bool mirrored = has(MYR_SET_MIRRORS) && variant % 2u == 1u;
    uint draw_flags = (mirrored ? flags ^ MYR_DRAW_MIRRORED : flags) | part.lod << MYR_DRAW_LOD_SHIFT;
    uint first_bin = ((part.resident_lod << variant_bits) + variant) * bucket_count();
    uint list = bin_starts[first_bin], count = count_between(first_bin, first_bin + bucket_count() - 1u);
#ifdef ATTRIBUTES
    part.packing = 1u << 16;
#endif
    uint copies = part.packing >> 16;
    write_draw(part, draw, draw_flags, list, count / copies, copies);
    if (copies > 1u)
        write_draw(part, draw + 1u, draw_flags, list + count - count % copies, 1u, count % copies);
    if (VIEW.tally != ~0u)
        tally_triangles(count, part.index_count / 3u);
}

void write_draws() {
    for (uint k = LANE; k < next_segment.first_order - segment.first_order; k += MYR_PAGE_SIZE)
        follow_order(k);
    if (LANE == 0u && VIEW.tally != ~0u)
        atomicAdd(tally[VIEW.tally + (pass.late != 0u ? MYR_TALLY_LATE : MYR_TALLY_DRAWN)], count_between(0u, MYR_BINS - 1u));
}

void enrol(uint p, uint key) {
    if (key != 0u)
        atomicOr(members[p][LANE / 32u][key % KEY_FADING - 1u], 1u << LANE % 32u);
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicOr(members[p][LANE / 32u][key % KEY_FADING - 1u + bins_per_lod()], 1u << LANE % 32u);
}

uint members_before(uint p, uint end_word, uint bin) {
    uint count = 0u;
    for (uint word = 0u; word < MYR_HISTORY_WORDS; word++)
        count += word < end_word ? uint(bitCount(members[p][word][bin])) : 0u;
    return count;
}

void write_member(uint p, uint page, uint bin, uint fade) {
    uint at = job_starts[bin] + members_before(p, LANE / 32u, bin);
    at += uint(bitCount(members[p][LANE / 32u][bin] & (1u << LANE % 32u) - 1u));
    for (uint before = 0u; before < p; before++)
        at += page_counts[before][bin];
#ifdef ATTRIBUTES
    MyrStored stored = load_instance(page, LANE);
    mat4 matrix = mat4(basis_of(stored));
    matrix[3].xyz = position_of(stored);
    for (uint k = 0u; k < 16u; k++)
        results[at * MYR_EXPANDED_WORDS + k] = floatBitsToUint(matrix[k / 4u][k % 4u]);
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | page << MYR_PAGE_BITS | LANE;
#endif
}

void write_instance(uint p, uint key) {
    uint page = page_at(p), bin = key % KEY_FADING - 1u, fade = 0u;
    if (has(MYR_SET_FADES) && key >= KEY_FADING) {
        MyrStored stored = load_instance(page, LANE);
        precise float stretch = stored.stretch * SPACE.stretch;
        float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
        fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
        write_member(p, page, bin + bins_per_lod(), fade);
        fade |= MYR_FADE_OUT;
    }
    write_member(p, page, bin, fade);
}

uint whole_count(uint key) {
    return key % 0x10000u / MYR_BINS;
}

// How many instances the job's earlier pages put in this page's bin.
uint whole_offset(uint key) {
    uint offset = 0u;
    for (uint p = 0u; p < MYR_WHOLE_PAGES; p++)
        offset += p < LANE && (whole_keys[p] ^ key) % MYR_BINS == 0u ? whole_count(whole_keys[p]) : 0u;
    return offset;
}

void write_whole_pages() {
    for (uint p = 0u; p < MYR_WHOLE_PAGES; p++) {
        uint key = whole_keys[p];
        if (LANE < whole_count(key))
            results[job_starts[key % MYR_BINS] + whole_offsets[p] + LANE] = key >> 16 << MYR_PAGE_BITS | LANE;
    }
}

void main() {
    for (uint word = 0u; word < MYR_HISTORY_WORDS; word++)
        members[QUARTER][word][BIN] = 0u;
    barrier();

    load_job();
    uint keys = scratch[keys_at() + LANE];
    read_sums(QUARTER);
    for (uint p = 0u; p < MYR_TESTED_PAGES; p++)
        enrol(p, whole ? 0u : keys >> 8u * p & 0xffu);
    if (whole && LANE < MYR_WHOLE_PAGES)
        whole_keys[LANE] = keys;
    barrier();

    if (QUARTER == 3u)
        find_starts();
    else if (!whole)
        page_counts[QUARTER][BIN] = members_before(QUARTER, MYR_HISTORY_WORDS, BIN);
    else if (LANE < MYR_WHOLE_PAGES)
        whole_offsets[LANE] = whole_offset(keys);
    barrier();

    if (job == first_job)
        write_draws();
    if (whole) {
        write_whole_pages();
    } else {
        for (uint p = 0u; p < MYR_TESTED_PAGES; p++)
            if ((keys >> 8u * p & 0xffu) != 0u)
                write_instance(p, keys >> 8u * p & 0xffu);
    }
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_PAGE_SIZE)
        tally[pass.stale_sums + k] = 0u;
}
