#include "support/ledger.h"

ledger *ledger_create(myr_format format, uint64_t seed) {
    ledger *book = allocate(1, sizeof *book);
    book->random.state = seed;
    const myr_model point = marker_model((myr_bounds){{0}, {0}});
    OK(myr_set_create(rig.myr,
                      &(myr_set_desc){point, {format, .custom_size = 4, .keep_previous = seed % 2}},
                      &book->set));
    return book;
}

static float lattice_step(rng *random, float reach) {
    return roundf(random_between(random, -reach, reach) * 16) / 16;
}

static void randomise(rng *random, entry *item, float reach) {
    for (int k = 0; k < 3; k++)
        item->position[k] += lattice_step(random, reach);
    random_color(random, item->color);
    item->custom = random_bits(random);
}

static myr_instances arrays_of(const entry *items, size_t count) {
    return (myr_instances){count,
                           {items->position, sizeof *items},
                           .colors = {items->color, sizeof *items},
                           .custom = {&items->custom, sizeof *items}};
}

static float random_reach(rng *random) {
    return (const float[]){0.2f, 3, 60, 60, 500}[random_bits(random) % 5];
}

myr_result ledger_add(ledger *book, size_t count) {
    entry *items = allocate(count, sizeof *items), middle = {0};
    myr_instance *handles = allocate(count, sizeof *handles);
    randomise(&book->random, &middle, 80);
    const float reach = random_reach(&book->random);
    for (size_t i = 0; i < count; i++) {
        items[i] = middle;
        randomise(&book->random, &items[i], reach);
    }
    const myr_instances instances = arrays_of(items, count);
    const myr_result result = myr_set_add(rig.myr, book->set, &instances, handles);
    for (size_t i = 0; result == MYR_OK && i < count; i++) {
        assert_true(handles[i].id < LEDGER_SIZE && !book->entries[handles[i].id].lives);
        items[i].handle = handles[i];
        items[i].lives = true;
        book->entries[handles[i].id] = items[i];
        book->count++;
    }
    free(items);
    free(handles);
    return result;
}

static size_t choose(ledger *book, size_t most, entry *items, myr_instance *handles) {
    const uint32_t first = random_bits(&book->random),
                   step = random_bits(&book->random) % 3 ? 7919 : 1;
    size_t count = 0;
    for (uint32_t i = 0; i < LEDGER_SIZE && count < most; i++) {
        const entry *item = &book->entries[(first + i * step) % LEDGER_SIZE];
        if (item->lives) {
            items[count] = *item;
            handles[count++] = item->handle;
        }
    }
    return count;
}

static myr_result change(ledger *book, uint32_t kind, entry *items, const myr_instance *handles,
                         size_t count) {
    const float reach = random_reach(&book->random);
    const bool hidden = random_bits(&book->random) % 3 == 0;
    for (size_t i = 0; i < count; i++) {
        if (kind == 0)
            items[i].lives = false;
        else if (kind == 1)
            items[i].hidden = hidden;
        else
            randomise(&book->random, &items[i], kind == 2 ? 0 : reach);
    }
    myr_instances instances = arrays_of(items, count);
    instances.positions.data = kind == 2 ? NULL : instances.positions.data;
    if (kind == 0)
        return myr_set_remove(rig.myr, book->set, handles, count);
    return kind == 1 ? myr_set_hide(rig.myr, book->set, handles, count, hidden)
                     : myr_set_update(rig.myr, book->set, handles, &instances);
}

myr_result ledger_edit(ledger *book, size_t most) {
    const size_t wanted =
        1 + (random_bits(&book->random) % most >> random_bits(&book->random) % 3 * 4);
    const uint32_t kind = random_bits(&book->random) % 7;
    if (kind >= 5 && book->count < 4 * most)
        return ledger_add(book, wanted);
    entry *items = allocate(wanted, sizeof *items);
    myr_instance *handles = allocate(wanted, sizeof *handles);
    const size_t count = choose(book, wanted, items, handles);
    const myr_result result = change(book, kind, items, handles, count);
    for (size_t i = 0; result == MYR_OK && i < count; i++) {
        book->entries[handles[i].id] = items[i];
        book->count -= !items[i].lives;
    }
    free(items);
    free(handles);
    return result;
}

void ledger_check_read(const ledger *book) {
    myr_set_info info;
    OK(myr_set_describe(rig.myr, book->set, &info));
    assert_int_equal(info.count, book->count);
    for (const entry *item = book->entries; item < book->entries + LEDGER_SIZE; item++) {
        myr_instance_state state;
        uint32_t custom = 0;
        if (!item->lives)
            continue;
        OK(myr_set_read(rig.myr, book->set, &item->handle, 1, &state, &custom));
        for (int k = 0; k < 3; k++)
            assert_near(state.position[k], item->position[k], 0);
        assert_memory_equal(state.color, item->color, 4);
        assert_true(custom == item->custom && state.hidden == item->hidden);
    }
}

void ledger_check_drawn(const ledger *book) {
    static uint8_t times[LEDGER_SIZE];
    const float edge = 70.03f; /* off the lattice */
    eye from = standard_eye();
    glm_ortho(-edge, edge, -edge, edge, -1e5f, 1e5f, from.projection);
    see(&from);
    memset(times, 0, sizeof times);
    for (const sighting *seen = rig.seen; seen < rig.seen + rig.seen_count; seen++) {
        const entry *item = &book->entries[seen->id];
        times[seen->id]++;
        assert_true(glm_vec3_eqv((float *)seen->position, (float *)item->position));
        assert_int_equal(lroundf(seen->color[1] * 255), item->color[1]);
    }
    for (size_t id = 0; id < LEDGER_SIZE; id++) {
        const entry *item = &book->entries[id];
        assert_int_equal(times[id], item->lives && !item->hidden &&
                                        fabsf(item->position[0]) < edge &&
                                        fabsf(item->position[1]) < edge);
    }
}
