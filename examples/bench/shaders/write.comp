// Shows every slot of a GPU-written set, a little way from where it was.
layout(local_size_x = 256) in;

void main() {
    MyrSlot slot = myr_read(gl_GlobalInvocationID.x);
    slot.position.y += 0.01;
    myr_write(gl_GlobalInvocationID.x, slot);
}
