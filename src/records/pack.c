#include "records/pack.h"

#include "records/fields.h"
#include "space/basis.h"

uint32_t myr_pack_columns(const myr_instances *input, const myr_layout *layout) {
    const bool looks = input->rotations.data || input->colors.data || myr_input_reshapes(input);
    bool place = myr_input_has_positions(input), details = looks;
    if (layout->format == MYR_FORMAT_COMPACT) {
        place |= looks;
        details = false;
    } else if (layout->format == MYR_FORMAT_PLAIN) {
        place |= myr_input_reshapes(input);
    } else {
        details |= input->precise_positions.data != NULL;
    }
    return layout->columns &
           ((uint32_t)(input->custom.data != NULL) << MYR_COLUMN_CUSTOM |
            (uint32_t)place << MYR_COLUMN_PLACE | (uint32_t)details << MYR_COLUMN_DETAILS |
            (uint32_t)(myr_input_moves(input) || input->teleport) << MYR_COLUMN_PREVIOUS);
}

/* A span of bytes is fetched by its two ends, and takes in any that lie near it. */
static void add_fetch(myr_fetches *fetches, myr_array array, size_t size) {
    if (!array.data)
        return;
    const uint8_t *first = array.data, *last = first + size - 1;
    myr_array *ends = fetches->arrays;
    for (; ends < fetches->arrays + fetches->count; ends += 2) {
        const uint8_t *least = (uintptr_t)first < (uintptr_t)ends[0].data ? first : ends[0].data;
        const uint8_t *most = (uintptr_t)last > (uintptr_t)ends[1].data ? last : ends[1].data;
        if (ends->stride == array.stride && (uintptr_t)most - (uintptr_t)least < MYR_CACHE_LINE) {
            ends[0].data = least;
            ends[1].data = most;
            return;
        }
    }
    ends[0] = array;
    ends[1] = (myr_array){last, array.stride};
    fetches->count += 2;
}

myr_fetches myr_pack_fetches(const myr_instances *input, const myr_layout *layout) {
    myr_fetches fetches = {0};
#define FETCH(field, size) add_fetch(&fetches, input->field, size);
    MYR_INPUT_ARRAYS(FETCH, layout)
#undef FETCH
    return fetches;
}

static void basis_of(const myr_instances *input, size_t index, float basis[9]) {
    float rotation[4] = {0, 0, 0, 1}, scale[3];
    if (input->matrices.data) {
        myr_input_basis(input, index, basis);
        return;
    }
    myr_input_scale(input, index, scale);
    if (input->rotations.data)
        myr_read_element(&input->rotations, index, rotation, sizeof rotation);
    myr_basis_compose(rotation, scale, basis);
}

static void decompose(const myr_instances *input, const myr_pack *pack, myr_bases *bases) {
    _Static_assert(MYR_PACK_SIZE <= MYR_MOST_BASES, "a pack's matrices fit");
    bases->count = 0;
    for (size_t i = 0; i < pack->count; i++) {
        float basis[9];
        myr_input_basis(input, pack->picks[i], basis);
        myr_bases_push(bases, basis);
    }
    myr_bases_decompose(bases);
}

#define FOR_EACH_RECORD(wanted, statement)                                                         \
    for (size_t i = 0, count = (wanted) ? pack->count : 0; i < count; i++) {                       \
        myr_record record = myr_record_of(&layout, pack->sites[i]);                                \
        const size_t pick = pack->picks[i];                                                        \
        record.format = format;                                                                    \
        statement;                                                                                 \
    }

/* A field at a time, which keeps each loop short and its branches predictable. The copies tell the
 * compiler that writing a record changes neither. */
static MYR_INLINE void write_as(myr_format format, myr_instances input, myr_layout layout,
                                const myr_pack *restrict pack) {
    const myr_array floats = myr_input_float_positions(&input);
    double position[3];
    float values[9];
    FOR_EACH_RECORD(floats.data && !input.precise_positions.data,
                    myr_record_set_float_position(record, myr_element(&floats, pick)))
    FOR_EACH_RECORD(input.precise_positions.data, myr_input_position(&input, pick, position);
                    myr_record_set_position(record, position))
    FOR_EACH_RECORD(input.colors.data,
                    myr_read_element(&input.colors, pick, myr_record_color(record), 4))
    FOR_EACH_RECORD(input.custom.data,
                    myr_read_element(&input.custom, pick,
                                     myr_record_column(record, MYR_COLUMN_CUSTOM),
                                     layout.size[MYR_COLUMN_CUSTOM]))
    if (format == MYR_FORMAT_AFFINE) {
        FOR_EACH_RECORD(input.rotations.data || myr_input_reshapes(&input),
                        basis_of(&input, pick, values);
                        myr_record_set_basis(record, values))
        return;
    }
    if (input.matrices.data) {
        myr_bases bases;
        decompose(&input, pack, &bases);
        FOR_EACH_RECORD(true, (void)pick; myr_bases_get(&bases, i, values, values + 4);
                        myr_record_set_rotation(record, values);
                        myr_record_set_scale(record, values + 4))
    }
    FOR_EACH_RECORD(input.rotations.data,
                    myr_read_element(&input.rotations, pick, values, 4 * sizeof *values);
                    myr_record_set_rotation(record, values))
    FOR_EACH_RECORD(myr_input_has_scales(&input), myr_input_scale(&input, pick, values);
                    myr_record_set_scale(record, values))
}

void myr_pack_write(const myr_instances *input, const myr_layout *layout, const myr_pack *pack) {
    MYR_WITH_FORMAT(layout->format, write_as(format, *input, *layout, pack));
}

bool myr_pack_mirrors(const myr_instances *input, const myr_layout *layout, const myr_pack *pack) {
    bool mirrored = false;
    for (size_t i = 0; myr_input_reshapes(input) && !mirrored && i < pack->count; i++)
        myr_record_stretch(myr_record_of(layout, pack->sites[i]), &mirrored);
    return mirrored;
}
