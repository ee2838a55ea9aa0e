// Writes a segment's draws and counters, from scatter.comp's `bin_starts` and `totals`.

uint count_between(uint first_bin, uint last_bin) {
    return bin_starts[last_bin] + totals[last_bin] - bin_starts[first_bin];
}

void tally_triangles(uint instances, uint each) {
    uint high, low;
    umulExtended(instances, each, high, low);
    uint before = atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES], low);
    atomicAdd(tally[VIEW.tally + MYR_TALLY_TRIANGLES + 1u], high + uint(before + low < before));
}

// Orders run by part, then fading or not, then mirrored or not. A packed mesh takes two draws: its
// full packs, and one shortened pack of the rest. Eight lanes share an order, with a row of a draw
// each.
void follow_order(uint index, uint draw) {
    uint variant = index & (1u << variant_bits()) - 1u;
    myr_gpu_part part = parts[job.first_part + (index >> variant_bits())];
#ifdef ATTRIBUTES
    part.packing = 1u << 16;
#endif
    uint first_bin = ((part.resident_lod << variant_bits()) + variant) * job.bucket_count;
    uint count = count_between(first_bin, first_bin + job.bucket_count - 1u);
    uint copies = part.packing >> 16, packs = count / copies, rest = count - packs * copies;
    uint second = LANE / 4u % 2u, row = LANE % 4u;
    if (draw != ~0u && second < copies) {
        uint at = pass.draws + (draw + second) * MYR_DRAW_WORDS, list = bin_starts[first_bin] + second * (count - rest);
        uint flags = job.flags ^ only_if(has(MYR_SET_MIRRORS), variant % 2u * MYR_DRAW_MIRRORED);
        uint owner = job.set << MYR_DRAW_SET_SHIFT | part.lod << MYR_DRAW_LOD_SHIFT | flags;
        uvec2 sizes = only_if(second == 0u, uvec2(copies, packs)) | only_if(second != 0u, uvec2(rest, min(rest, 1u)));
#ifdef ATTRIBUTES
        uint base_instance = list;
#else
        uint base_instance = at / MYR_DRAW_WORDS;
#endif
        write_row(at + 4u * row,
                  only_if(row == 0u, uvec4(part.index_count * sizes.x, sizes.y, part.first_index, part.base_vertex)) |
                  only_if(row == 1u, uvec4(base_instance, floatBitsToUint(VIEW.lod_eye))) |
                  only_if(row == 2u, uvec4(list, part.packing | part.base_vertex & 0xffu, owner, at)) |
                  only_if(row == 3u, uvec4(part.vertex_offset - part.base_vertex, part.number, 0u, 0u)));
        if (VIEW.tally != ~0u && LANE % 8u == 0u)
            tally_triangles(count, part.index_count / 3u);
    }
}

void write_draws() {
    for (uint k = LANE / 8u; k < job.order_count; k += MYR_PAGE_SIZE / 8u)
        follow_order(k, plan[pass.orders + job.first_order + k]);
    if (VIEW.tally != ~0u && LANE == 0u)
        atomicAdd(tally[VIEW.tally + MYR_TALLY_DRAWN + pass.late], count_between(0u, MYR_BINS - 1u));
}
