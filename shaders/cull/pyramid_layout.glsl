// A texel of level n holds the farthest depth of 2^n by 2^n pixels. Levels run from 1, follow each
// other in one buffer, and are padded to whole tiles.

uint pyramid_width(uvec2 size, uint level) {
    return (size.x + MYR_PYRAMID_TILE - 1u) / MYR_PYRAMID_TILE * (MYR_PYRAMID_TILE >> level);
}

uint pyramid_start(uvec2 size, uint level) {
    uvec2 tiles = (size + MYR_PYRAMID_TILE - 1u) / MYR_PYRAMID_TILE;
    uint area = MYR_PYRAMID_TILE * MYR_PYRAMID_TILE;
    return tiles.x * tiles.y * ((area - (area >> 2u * (level - 1u))) / 3u);
}
