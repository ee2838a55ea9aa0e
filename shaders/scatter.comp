// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then page, then place in the page. A segment's first work group also writes its draws.
#define LEFT_OUT MYR_SET_FADES
#define SET myr_sets[job.set]
#define SPACE myr_sets[myr_space_of(job.set, job.flags)].space
#include "instance.glsl"

layout(std430, binding = MYR_BIND_PARTS) readonly buffer Parts { myr_gpu_part parts[]; };
layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define QUARTER (LANE / MYR_BINS)

#define FOR_PAGES for (uint p = 0u; p < MYR_TESTED_PAGES; p++)
#define QUADS (MYR_BINS / 4u)

shared uint totals[MYR_BINS], quad_totals[QUADS]; // of the segment
shared uint earlier[MYR_BINS];                    // in its earlier jobs
shared uint bin_starts[MYR_BINS];                 // in the list

// For each bin: where the job starts in the list, and how many each page but the last adds.
shared uint steps[MYR_TESTED_PAGES][MYR_BINS];
shared uint members[MYR_TESTED_PAGES][MYR_HISTORY_WORDS][MYR_BINS]; // a bit for each instance
shared uint before[MYR_TESTED_PAGES][2][MYR_BINS]; // a byte for each word: the page's earlier bits
shared uint whole_keys[MYR_WHOLE_PAGES], whole_offsets[MYR_WHOLE_PAGES];

// A lane reads four bins of one row at each level, so that all the loads fly at once.
void read_sums() {
    uint k = LANE / QUADS, quad = LANE % QUADS;
    uint index = JOB_INDEX - job.first_job, size = job.job_count, row = first_sum_row();
    uint sibling = index - index % MYR_SUM_RADIX + k;
    uvec4 total = works[job.first_job + min(sibling, size - 1u)].counts[quad];
    uvec4 sum = total * uint(sibling < index);
    total *= uint(sibling < size);
    for (uint level = 1u; level < 4u; level++) {
        if (size > MYR_SUM_RADIX) {
            index /= MYR_SUM_RADIX;
            size = (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
            sibling = index - index % MYR_SUM_RADIX + k;
            uint at = pass.sums + (row + min(sibling, size - 1u)) * MYR_BINS + 4u * quad;
            total = uvec4(tally[at], tally[at + 1u], tally[at + 2u], tally[at + 3u]);
            sum += total * uint(sibling < index);
            total *= uint(sibling < size);
            row += size;
        }
    }
    for (uint c = 0u; c < 4u; c++) {
        atomicAdd(earlier[4u * quad + c], sum[c]);
        atomicAdd(totals[4u * quad + c], total[c]);
    }
    atomicAdd(quad_totals[quad], total.x + total.y + total.z + total.w);
}

// The early phase fills the segment's list from the front and the late phase from the back.
void find_starts() {
    uint start = 0u, all_bins = 0u;
    for (uint quad = 0u; quad < QUADS; quad++) {
        start += quad_totals[quad] * uint(quad < BIN / 4u);
        all_bins += quad_totals[quad];
    }
    for (uint c = 0u; c < 3u; c++)
        start += totals[BIN - BIN % 4u + c] * uint(c < BIN % 4u);
    start += pass.lists + (pass.late == 0u ? job.list : job.list_end - all_bins);
    bin_starts[BIN] = start;
    steps[0][BIN] = start + earlier[BIN];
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
        job.set, draw_flags, part.number, at);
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
    uint variant = index & (1u << variant_bits) - 1u, draw = plan[pass.orders + job.first_order + index];
    myr_gpu_part part = parts[job.first_part + (index >> variant_bits)];
    if (draw == ~0u)
        return;
    bool mirrored = has(MYR_SET_MIRRORS) && variant % 2u == 1u;
    uint draw_flags = (mirrored ? job.flags ^ MYR_DRAW_MIRRORED : job.flags) | part.lod << MYR_DRAW_LOD_SHIFT;
    uint first_bin = ((part.resident_lod << variant_bits) + variant) * job.bucket_count;
    uint list = bin_starts[first_bin], count = count_between(first_bin, first_bin + job.bucket_count - 1u);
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
    for (uint k = LANE; k < job.order_count; k += MYR_PAGE_SIZE)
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

void count_members(uint p) {
    uint count = 0u;
    uvec2 bytes = uvec2(0u);
    for (uint word = 0u; word < MYR_HISTORY_WORDS; word++) {
        bytes[word / 4u] |= count << 8u * (word % 4u);
        count += uint(bitCount(members[p][word][BIN]));
    }
    before[p][0][BIN] = bytes.x;
    before[p][1][BIN] = bytes.y;
    if (p < MYR_TESTED_PAGES - 1u)
        steps[p + 1u][BIN] = count;
}

uint place_in_list(uint p, uint bin) {
    uint word = LANE / 32u, at = before[p][word / 4u][bin] >> 8u * (word % 4u) & 0xffu;
    for (uint q = 0u; q < MYR_TESTED_PAGES; q++)
        at += q <= p ? steps[q][bin] : 0u;
    return at + uint(bitCount(members[p][word][bin] & (1u << LANE % 32u) - 1u));
}

MyrStored load_instance(uint p) {
    return myr_load(job.flags, job.set, myr_pages[job.pages[p]], LANE);
}

void write_entry(uint at, uint p, uint fade) {
#ifdef ATTRIBUTES
    MyrStored stored = load_instance(p);
    mat4 matrix = mat4(basis_of(stored));
    matrix[3].xyz = position_of(stored);
    for (uint k = 0u; k < 16u; k++)
        results[at * MYR_EXPANDED_WORDS + k] = floatBitsToUint(matrix[k / 4u][k % 4u]);
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | job.pages[p] << MYR_PAGE_BITS | LANE;
#endif
}

// Writes the entry that fades in, and returns the fade of the one that fades out.
uint write_fading(uint p, uint bin) {
    MyrStored stored = load_instance(p);
    precise float stretch = stored.stretch * SPACE.stretch;
    float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
    uint fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
    write_entry(place_in_list(p, bin + bins_per_lod()), p, fade);
    return fade | MYR_FADE_OUT;
}

void write_tested_pages(uvec4 keys) {
    uvec4 bins = (keys - 1u) % MYR_BINS, places, fades = uvec4(0u);
    FOR_PAGES places[p] = place_in_list(p, bins[p]);
    FOR_PAGES if (has(MYR_SET_FADES) && keys[p] >= KEY_FADING) fades[p] = write_fading(p, bins[p]);
    FOR_PAGES if (keys[p] != 0u) write_entry(places[p], p, fades[p]);
}

uint whole_count(uint key) {
    return key % 0x10000u / MYR_BINS;
}

// How many instances the job's earlier pages put in this page's bin.
uint whole_offset(uint key) {
    uint offset = 0u;
    for (uint p = 0u; p < MYR_WHOLE_PAGES; p++)
        offset += whole_count(whole_keys[p]) * uint(all(bvec2(p < LANE, (whole_keys[p] ^ key) % MYR_BINS == 0u)));
    return offset;
}

// Sixteen lanes to a page: each reads one page's start, and they still write whole sectors.
void write_whole_pages() {
    uint p = LANE / MYR_WHOLE_PAGES, key = whole_keys[p], start = steps[0][key % MYR_BINS] + whole_offsets[p];
    for (uint k = 0u; k < MYR_PAGE_SIZE; k += MYR_PAGE_SIZE / MYR_WHOLE_PAGES) {
        uint index = k + LANE % MYR_WHOLE_PAGES;
        if (index < whole_count(key))
            results[start + index] = key >> 16 << MYR_PAGE_BITS | index;
    }
}

void main() {
    pass = load_pass();
    uint word = works[JOB_INDEX].keys[LANE];
    if (LANE == 0u)
        job = works[JOB_INDEX].job;
    for (uint k = 0u; k < MYR_HISTORY_WORDS; k++)
        members[QUARTER][k][BIN] = 0u;
    totals[BIN] = 0u;
    earlier[BIN] = 0u;
    quad_totals[LANE % QUADS] = 0u;
    barrier();

    bool whole = job.whole != 0u;
    uvec4 keys = uvec4(whole ? 0u : word) >> uvec4(0u, 8u, 16u, 24u) & 0xffu;
    FOR_PAGES enrol(p, keys[p]);
    if (LANE < MYR_WHOLE_PAGES)
        whole_keys[LANE] = word;
    read_sums();
    barrier();

    if (QUARTER == 3u)
        find_starts();
    if (!whole)
        count_members(QUARTER);
    else if (LANE < MYR_WHOLE_PAGES)
        whole_offsets[LANE] = whole_offset(word);
    barrier();

    if (whole)
        write_whole_pages();
    else
        write_tested_pages(keys);
    if (JOB_INDEX == job.first_job)
        write_draws();
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_PAGE_SIZE)
        tally[pass.stale_sums + k] = 0u;
}
