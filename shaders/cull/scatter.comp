// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then page, then place in the page. A segment's first work group also writes its draws.
#define LEFT_OUT MYR_SET_FADES
#include "cull/job.glsl"

layout(std430, binding = MYR_BIND_PARTS) readonly buffer Parts { myr_gpu_part parts[]; };
layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define QUARTER (LANE / MYR_BINS)

#define QUADS (JOB_WORDS / 4u)

// Shared memory limits how many work groups run at once, so only each fourth word has a start.
shared uint totals[MYR_BINS], octet_totals[8]; // of the segment
shared uint earlier[MYR_BINS];                 // in its earlier jobs
shared uint bin_starts[MYR_BINS];              // in the list
shared uint members[JOB_WORDS * MYR_BINS];     // a bit for each instance
shared uint quad_starts[QUADS * MYR_BINS];     // among the job's members of the bin
shared uint whole_keys[2u * MYR_WHOLE_PAGES];

void write_row(uint at, uvec4 words) {
    FOR_FOUR(k, 0u, results[at + k] = words[k])
}

#include "cull/draws.glsl"

uint page; // this lane's

// Takes the lowest key that is not 0 out of a lane's, and says whose it is.
uint take_key(inout uint keys, out uint number) {
    uint shift = uint(findLSB(keys)) & 24u, key = keys >> shift & 0xffu;
    keys ^= key << shift;
    number = LANE_FIRST + 4u * shift;
    return key;
}

void enrol(uint keys) {
    while (keys != 0u) {
        uint number, key = take_key(keys, number), bin = key % KEY_FADING - 1u;
        atomicOr(members[number / 32u * MYR_BINS + bin], 1u << LANE % 32u);
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            atomicOr(members[number / 32u * MYR_BINS + bin + bins_per_lod()], 1u << LANE % 32u);
    }
}

uint sum_below(uvec4 counts, uvec4 rows, uint end) {
    counts &= -uvec4(lessThan(rows, uvec4(end)));
    return counts.x + counts.y + counts.z + counts.w;
}

// At each level, a quarter of the lanes reads four of the 16 rows around the job's.
void read_sums() {
    uvec4 rows = 4u * QUARTER + uvec4(0u, 1u, 2u, 3u), counts;
    uint before = 0u, size;
    Level level = first_level();
    do {
        size = level.size;
        uint own = level.index % MYR_SUM_RADIX;
        uvec4 at = min(level.index - own + rows, size - 1u) * MYR_BINS + (level.start + BIN);
        counts = uvec4(tally[at.x], tally[at.y], tally[at.z], tally[at.w]);
        before += sum_below(counts, rows, own);
        level = next_level(level);
    } while (size > MYR_SUM_RADIX);
    uint total = sum_below(counts, rows, size);
    atomicAdd(earlier[BIN], before);
    atomicAdd(totals[BIN], total);
    atomicAdd(octet_totals[BIN / 8u], total);
}

// The early phase fills the segment's list from the front and the late phase from the back. Each
// quarter of the lanes adds a share.
void find_bin_starts() {
    uvec2 k = uvec2(0u, 4u) + QUARTER;
    uvec2 octets = uvec2(octet_totals[k.x], octet_totals[k.y]) * (uvec2(lessThan(k, uvec2(BIN / 8u))) - pass.late);
    uvec2 bins = uvec2(totals[BIN / 8u * 8u + k.x], totals[BIN / 8u * 8u + k.y]) & -uvec2(lessThan(k, uvec2(BIN % 8u)));
    atomicAdd(bin_starts[BIN], octets.x + octets.y + bins.x + bins.y);
}

void find_quad_starts() {
    uint start = earlier[BIN];
    for (uint quad = 0u; quad < job.tested * MYR_HISTORY_WORDS / 4u; quad++) {
        quad_starts[quad * MYR_BINS + BIN] = start;
        uvec4 at = (4u * quad + uvec4(0u, 1u, 2u, 3u)) * MYR_BINS + BIN;
        ivec4 counts = bitCount(uvec4(members[at.x], members[at.y], members[at.z], members[at.w]));
        start += uint(counts.x + counts.y + counts.z + counts.w);
    }
}

uint place_of(uint number, uint bin) {
    uint own = number / 32u;
    uvec3 words = own / 4u * 4u + uvec3(0u, 1u, 2u), at = words * MYR_BINS + bin;
    uvec4 before = uvec4(members[at.x], members[at.y], members[at.z], members[own * MYR_BINS + bin]);
    ivec4 counts = bitCount(before & uvec4(-uvec3(lessThan(words, uvec3(own))), (1u << LANE % 32u) - 1u));
    return bin_starts[bin] + quad_starts[own / 4u * MYR_BINS + bin] + uint(counts.x + counts.y + counts.z + counts.w);
}

void write_entry(uint number, uint bin, uint fade) {
    uint at = place_of(number, bin);
#ifdef ATTRIBUTES
    MyrStored stored = myr_load(job.flags, job.set, myr_pages[page], number % MYR_PAGE_SIZE);
    mat4 matrix = mat4(basis_of(stored));
    matrix[3].xyz = position_of(stored);
    FOR_FOUR(c, 0u, write_row(at * MYR_EXPANDED_WORDS + 4u * c, floatBitsToUint(matrix[c])))
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | page << MYR_PAGE_BITS | number % MYR_PAGE_SIZE;
#endif
}

#ifndef LEAN
// Writes the entry that fades in, and returns the fade of the one that fades out.
uint write_fading(uint number, uint bin) {
    MyrStored stored = myr_load(job.flags, job.set, myr_pages[page], number % MYR_PAGE_SIZE);
    precise float stretch = stored.stretch * SPACE.stretch;
    float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
    uint fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
    write_entry(number, bin + bins_per_lod(), fade);
    return fade | MYR_FADE_OUT;
}
#endif

void write_tested(uint keys) {
    while (keys != 0u) {
        uint number, key = take_key(keys, number), bin = key % KEY_FADING - 1u, fade = 0u;
#ifndef LEAN
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            fade = write_fading(number, bin);
#endif
        write_entry(number, bin, fade);
    }
}

void write_whole() {
    for (uint p = LANE / 32u; p < MYR_WHOLE_PAGES; p += MYR_PAGE_SIZE / 32u) {
        uint key = whole_keys[p], bin = key % MYR_BINS;
        uint start = bin_starts[bin] + earlier[bin] + whole_keys[MYR_WHOLE_PAGES + p];
        for (uint index = LANE % 32u; index < WHOLE_COUNT(key); index += 32u)
            results[start + index] = key >> 16 << MYR_PAGE_BITS | index;
    }
}

void main() {
    pass = load_pass();
    uvec4 first = works[JOB_INDEX].job[0], second = works[JOB_INDEX].job[1], third = works[JOB_INDEX].job[2];
    uint keys = works[JOB_INDEX].keys[LANE];
    page = works[JOB_INDEX].pages[LANE / 32u];
    FOR_EIGHT(k, members[k * MYR_PAGE_SIZE + LANE] = 0u)
    earlier[BIN] = totals[BIN] = 0u;
    octet_totals[LANE % 8u] = 0u;
    barrier();

    job = Job(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w, third.x, third.y, third.z);
    bin_starts[BIN] = pass.lists + job.list;
    read_sums();
    if (job.tested > 0u)
        enrol(keys);
    else if (LANE < 2u * MYR_WHOLE_PAGES)
        whole_keys[LANE] = keys;
    barrier();
    find_bin_starts();
    if (QUARTER == 0u)
        find_quad_starts();
    barrier();

    if (JOB_INDEX == job.first_job)
        write_draws();
    if (job.tested > 0u)
        write_tested(keys);
    else
        write_whole();
    // The sums alternate between two areas, so clearing them takes no pass of its own.
    for (uint k = gl_GlobalInvocationID.x; k < pass.stale_count; k += gl_NumWorkGroups.x * MYR_PAGE_SIZE)
        tally[pass.stale_sums + k] = 0u;
}
