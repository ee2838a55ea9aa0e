/* The host's strided arrays: checked whole before anything changes, then packed into records. */
#ifndef MYR_SPACE_INPUT_H
#define MYR_SPACE_INPUT_H

#include "space/record.h"

/* Fills in `checked`, whose strides are never zero. */
myr_result myr_input_check(myr_env *env, const myr_layout *layout, const myr_instances *given,
                           bool adding, myr_instances *checked);

bool myr_input_moves(const myr_instances *input);

/* The columns that myr_input_write changes, as bits. */
uint32_t myr_input_columns(const myr_instances *input);

/* Writes input `first` and those after it to the page's records at `indices`. */
void myr_input_write(const myr_instances *input, size_t first, const myr_layout *layout,
                     myr_page *page, const uint32_t *indices, size_t count);

#endif
