// Turns a count of blades into one draw of whole packs and one of the rest.
layout(local_size_x = 1) in;
layout(std430, binding = 2) buffer Command { uint command[15]; };

void main() {
    uint count = command[1];
    command[5] = 3u * PACK;
    command[6] = count / PACK;
    command[10] = 3u * (count % PACK);
    command[11] = 1u;
    command[14] = count / PACK;
}
