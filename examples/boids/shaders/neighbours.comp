#include "school.glsl"

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= myr_count())
        return;
    vec3 position = myr_read(index).position, offset = position - vec3(cell_of(position)) * CELL_SIZE;
    uint cell = cell_index(cell_of(position));
    atomicAdd(cells[cell].count, 1);
    for (int k = 0; k < 3; k++) {
        atomicAdd(cells[cell].offsets[k], int(offset[k] * UNIT));
        atomicAdd(cells[cell].velocities[k], int(myr_custom(index)[k] * UNIT));
    }
}
