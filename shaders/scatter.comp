// The second cull pass: a counting sort of the survivors into the visible list, by bin, then job,
// then page, then place in the page. A segment's first work group also writes its draws.
#define LEFT_OUT MYR_SET_FADES
#include "job.glsl"

layout(std430, binding = MYR_BIND_PARTS) readonly buffer Parts { myr_gpu_part parts[]; };
layout(std430, binding = MYR_BIND_RESULTS) writeonly buffer Results { uint results[]; };

#define BIN (LANE % MYR_BINS)
#define QUARTER (LANE / MYR_BINS)

shared uint totals[MYR_BINS], octet_totals[8]; // of the segment
shared uint earlier[MYR_BINS];                 // in its earlier jobs
shared uint bin_starts[MYR_BINS];              // in the list
shared uint members[JOB_WORDS][MYR_BINS];      // a bit for each instance
shared uint starts[JOB_WORDS][MYR_BINS];       // of each of those words, in the list
shared uint whole_keys[MYR_WHOLE_PAGES];

#include "draws.glsl"

uint page; // this lane's

void enrol(uint keys) {
    for (uint word = LANE_FIRST / 32u; keys != 0u; word++, keys >>= 8) {
        uint key = keys & 0xffu, bin = key % KEY_FADING - 1u;
        if (key != 0u)
            atomicOr(members[word][bin], 1u << LANE % 32u);
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            atomicOr(members[word][bin + bins_per_lod()], 1u << LANE % 32u);
    }
}

// At each level, a lane reads its bin in four of the 16 rows around the job's.
void read_sums() {
    uint before = 0u, total;
    for (Level level = first_level();; level = next_level(level)) {
        total = 0u;
        for (uint k = 0u; k < 4u; k++) {
            uint row = level.index / MYR_SUM_RADIX * MYR_SUM_RADIX + 4u * QUARTER + k;
            uint count = tally[level.start + min(row, level.size - 1u) * MYR_BINS + BIN];
            before += row < level.index ? count : 0u;
            total += row < level.size ? count : 0u;
        }
        if (level.size <= MYR_SUM_RADIX)
            break;
    }
    atomicAdd(earlier[BIN], before);
    if (total > 0u) {
        atomicAdd(totals[BIN], total);
        atomicAdd(octet_totals[BIN / 8u], total);
    }
}

// The early phase fills the segment's list from the front and the late phase from the back.
void find_starts(uint list) {
    uint start = pass.lists + list;
    for (uint k = 0u; k < 8u; k++) {
        start += k < BIN / 8u ? octet_totals[k] : 0u;
        start += k < BIN % 8u ? totals[BIN / 8u * 8u + k] : 0u;
    }
    for (uint k = 0u; k < 8u * pass.late; k++)
        start -= octet_totals[k];
    bin_starts[BIN] = start;
    start += earlier[BIN];
    starts[0][BIN] = start;
    for (uint first = 0u; first < job.tested * MYR_HISTORY_WORDS; first += 4u) {
        uvec4 bits = uvec4(members[first][BIN], members[first + 1u][BIN], members[first + 2u][BIN], members[first + 3u][BIN]);
        for (uint k = 0u; k < 4u; k++) {
            starts[first + k][BIN] = start;
            start += uint(bitCount(bits[k]));
        }
    }
}

void write_entry(uint number, uint bin, uint fade) {
    uint at = starts[number / 32u][bin] + uint(bitCount(members[number / 32u][bin] & (1u << LANE % 32u) - 1u));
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
    for (uint number = LANE_FIRST; keys != 0u; number += 32u, keys >>= 8) {
        uint key = keys & 0xffu, bin = key % KEY_FADING - 1u, fade = 0u;
        if (has(MYR_SET_FADES) && key >= KEY_FADING)
            fade = write_fading(number, bin);
        if (key != 0u)
            write_entry(number, bin, fade);
    }
}

// Sixteen lanes to a page, which still write whole sectors.
void write_whole() {
    uint own = LANE / MYR_WHOLE_PAGES, key = whole_keys[own], start = starts[0][key % MYR_BINS];
    for (uint p = 0u; p < own; p++)
        start += (whole_keys[p] ^ key) % MYR_BINS == 0u ? WHOLE_COUNT(whole_keys[p]) : 0u;
    for (uint index = LANE % MYR_WHOLE_PAGES; index < WHOLE_COUNT(key); index += MYR_WHOLE_PAGES)
        results[start + index] = key >> 16 << MYR_PAGE_BITS | index;
}

void main() {
    pass = load_pass();
    uvec4 first = works[JOB_INDEX].job[0], second = works[JOB_INDEX].job[1];
    uint keys = works[JOB_INDEX].keys[LANE];
    page = works[JOB_INDEX].pages[LANE_PAGE];
    for (uint k = 0u; k < JOB_WORDS; k += 4u)
        members[k + QUARTER][BIN] = 0u;
    totals[BIN] = 0u;
    earlier[BIN] = 0u;
    octet_totals[LANE % 8u] = 0u;
    barrier();

    job = Job(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w);
    uint list = load_segment(job.segment + pass.late).list;
    if (job.tested > 0u)
        enrol(keys);
    else if (LANE < MYR_WHOLE_PAGES)
        whole_keys[LANE] = keys;
    read_sums();
    barrier();
    if (QUARTER == 3u)
        find_starts(list);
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
