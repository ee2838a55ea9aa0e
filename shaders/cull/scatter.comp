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
shared uint members[JOB_WORDS][MYR_BINS];      // a bit for each instance
shared uint quad_starts[QUADS][MYR_BINS];      // among the job's members of the bin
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
        atomicOr(members[number / 32u][bin], 1u << LANE % 32u);
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            atomicOr(members[number / 32u][bin + bins_per_lod()], 1u << LANE % 32u);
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

// The early phase fills the segment's list from the front and the late phase from the back.
void find_bin_starts() {
    uint start = pass.lists + job.list;
    FOR_EIGHT(k, start += (uint(k < BIN / 8u) - pass.late) * octet_totals[k] + only_if(k < BIN % 8u, totals[BIN / 8u * 8u + k]))
    bin_starts[BIN] = start;
}

void find_quad_starts() {
    uint start = earlier[BIN];
    for (uint word = 0u; word < job.tested * MYR_HISTORY_WORDS; word += 4u) {
        quad_starts[word / 4u][BIN] = start;
        FOR_FOUR(k, word, start += uint(bitCount(members[k][BIN])))
    }
}

uint place_of(uint number, uint bin) {
    uint at = bin_starts[bin] + quad_starts[number / 128u][bin], own = number / 32u;
    FOR_FOUR(k, number / 128u * 4u, at += uint(bitCount(only_if(k < own, members[k][bin]))))
    return at + uint(bitCount(members[own][bin] & (1u << LANE % 32u) - 1u));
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
        uint entry = key >> 16 << MYR_PAGE_BITS | LANE % 32u;
        FOR_EIGHT(k, if (32u * k + LANE % 32u < WHOLE_COUNT(key)) results[start + 32u * k + LANE % 32u] = entry + 32u * k)
    }
}

void main() {
    pass = load_pass();
    uvec4 first = works[JOB_INDEX].job[0], second = works[JOB_INDEX].job[1], third = works[JOB_INDEX].job[2];
    uint keys = works[JOB_INDEX].keys[LANE];
    page = works[JOB_INDEX].pages[LANE / 32u];
    FOR_EIGHT(k, members[4u * k + QUARTER][BIN] = 0u)
    earlier[BIN] = totals[BIN] = 0u;
    octet_totals[LANE % 8u] = 0u;
    barrier();

    job = Job(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w, third.x, third.y, third.z);
    read_sums();
    if (job.tested > 0u)
        enrol(keys);
    else if (LANE < 2u * MYR_WHOLE_PAGES)
        whole_keys[LANE] = keys;
    barrier();
    if (QUARTER == 0u)
        find_bin_starts();
    if (QUARTER == 1u)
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
