// Fish see each other through sums kept in a hashed grid, so a step costs the same for each fish
// however they crowd. The sums are integers, which makes it repeatable too.
layout(local_size_x = 256) in;

#define CELL_SIZE 2.0
#define UNIT 256.0

struct Cell {
    int count;
    int offsets[3], velocities[3];
};
layout(std430, binding = 0) buffer Grid { Cell cells[]; };

MYR_DECLARE_CUSTOM(vec4); // velocity, and the tail's phase

uint cell_index(ivec3 cell) {
    uvec3 bits = uvec3(cell);
    return (bits.x + myr_hash(bits.y + 8191u * bits.z)) % uint(cells.length());
}

ivec3 cell_of(vec3 position) {
    return ivec3(floor(position / CELL_SIZE));
}
