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

// Each quarter of the lanes reads one level: its bin in the 16 rows around the job's.
void read_sums() {
    Level level = first_level();
    for (uint k = 0u; k < QUARTER; k++) {
        if (level.size <= MYR_SUM_RADIX)
            return;
        level = next_level(level);
    }
    bool top = level.size <= MYR_SUM_RADIX;
    uint own = level.index % MYR_SUM_RADIX, last = top ? level.size - 1u : own, before = 0u, total = 0u;
    uint first = level.start + (level.index - own) * MYR_BINS + BIN;
    uint counts[MYR_SUM_RADIX]; // all are asked for before any is used
    for (uint row = 0u; row < MYR_SUM_RADIX; row++)
        counts[row] = tally[first + min(row, last) * MYR_BINS];
    for (uint row = 0u; row < MYR_SUM_RADIX; row++) {
        before += row < own ? counts[row] : 0u;
        total += row <= last ? counts[row] : 0u;
    }
    atomicAdd(earlier[BIN], before);
    if (top) {
        totals[BIN] = total;
        atomicAdd(octet_totals[BIN / 8u], total);
    }
}

// The early phase fills the segment's list from the front and the late phase from the back.
void find_bin_starts() {
    uint start = pass.lists + job.list;
    for (uint k = 0u; k < 8u; k++) {
        uint octet = octet_totals[k], single = totals[BIN / 8u * 8u + k];
        start += (uint(k < BIN / 8u) - pass.late) * octet + (k < BIN % 8u ? single : 0u);
    }
    bin_starts[BIN] = start;
}

// Two pages at a time, so that their reads overlap.
void find_quad_starts() {
    uint start = earlier[BIN];
    for (uint pages = 0u; pages < job.tested; pages += 2u) {
        uint first = pages * MYR_HISTORY_WORDS, counts[16];
        for (uint k = 0u; k < 16u; k++)
            counts[k] = uint(bitCount(members[first + k][BIN]));
        for (uint k = 0u; k < 16u; k += 4u) {
            quad_starts[(first + k) / 4u][BIN] = start;
            start += counts[k] + counts[k + 1u] + counts[k + 2u] + counts[k + 3u];
        }
    }
}

uint place_of(uint number, uint bin) {
    uint at = bin_starts[bin] + quad_starts[number / 128u][bin], first = number / 128u * 4u, own = number / 32u;
    for (uint k = 0u; k < 3u; k++) {
        uint bits = members[first + k][bin];
        at += first + k < own ? uint(bitCount(bits)) : 0u;
    }
    return at + uint(bitCount(members[own][bin] & (1u << LANE % 32u) - 1u));
}

void write_entry(uint number, uint bin, uint fade) {
    uint at = place_of(number, bin);
#ifdef ATTRIBUTES
    MyrStored stored = myr_load(job.flags, job.set, myr_pages[page], number % MYR_PAGE_SIZE);
    mat4 matrix = mat4(basis_of(stored));
    matrix[3].xyz = position_of(stored);
    for (uint k = 0u; k < 16u; k++)
        results[at * MYR_EXPANDED_WORDS + k] = floatBitsToUint(matrix[k / 4u][k % 4u]);
    results[at * MYR_EXPANDED_WORDS + 16u] = stored.color;
#else
    results[at] = fade << MYR_SLOT_BITS | page << MYR_PAGE_BITS | number % MYR_PAGE_SIZE;
#endif
}

// Writes the entry that fades in, and returns the fade of the one that fades out.
uint write_fading(uint number, uint bin) {
    MyrStored stored = myr_load(job.flags, job.set, myr_pages[page], number % MYR_PAGE_SIZE);
    precise float stretch = stored.stretch * SPACE.stretch;
    float past = past_switch(bin / bins_per_lod() + 1u, position_of(stored), stretch);
    uint fade = uint(clamp(past / SET.cross_fade * MYR_FADE_STEPS, 1.0, MYR_FADE_STEPS - 1.0));
    write_entry(number, bin + bins_per_lod(), fade);
    return fade | MYR_FADE_OUT;
}

void write_tested(uint keys) {
    while (keys != 0u) {
        uint number, key = take_key(keys, number), bin = key % KEY_FADING - 1u, fade = 0u;
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            fade = write_fading(number, bin);
        write_entry(number, bin, fade);
    }
}

void write_whole() {
    for (uint p = LANE / 32u; p < MYR_WHOLE_PAGES; p += MYR_PAGE_SIZE / 32u) {
        uint key = whole_keys[p], bin = key % MYR_BINS;
        uint start = bin_starts[bin] + earlier[bin] + whole_keys[MYR_WHOLE_PAGES + p];
        for (uint k = 0u; k < MYR_PAGE_SIZE / 32u; k++) {
            uint index = 32u * k + LANE % 32u;
            if (index < WHOLE_COUNT(key))
                results[start + index] = key >> 16 << MYR_PAGE_BITS | index;
        }
    }
}

void main() {
    pass = load_pass();
    uvec4 first = works[JOB_INDEX].job[0], second = works[JOB_INDEX].job[1], third = works[JOB_INDEX].job[2];
    uint keys = works[JOB_INDEX].keys[LANE];
    page = works[JOB_INDEX].pages[LANE / 32u];
    for (uint k = 0u; k < JOB_WORDS; k += 4u)
        members[k + QUARTER][BIN] = 0u;
    earlier[BIN] = 0u;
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
