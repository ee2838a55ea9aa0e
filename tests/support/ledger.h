/* A plain array that says what a set should hold, and random edits that keep the two in step. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "support/rig.h"

enum { LEDGER_SIZE = 1 << 16 };

/* Positions lie on the compact lattice, so every format stores them exactly. */
typedef struct entry {
    myr_instance handle;
    float position[3];
    uint8_t color[4];
    uint32_t custom;
    bool lives, hidden;
} entry;

typedef struct ledger {
    myr_set set;
    entry entries[LEDGER_SIZE]; /* by id */
    size_t count;
    rng random;
} ledger;

ledger *ledger_create(myr_format format, uint64_t seed); /* to free */

/* One edit of up to `most` instances. The ledger changes only if the call succeeds. */
myr_result ledger_edit(ledger *book, size_t most);
myr_result ledger_add(ledger *book, size_t count);

/* Compares with myr_set_read; and with what a frame draws, in and out of the frustum. */
void ledger_check_read(const ledger *book);
void ledger_check_drawn(const ledger *book);

#endif
