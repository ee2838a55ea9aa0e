# Each demo draws something, the same depth with culling as without, and the same picture twice.
source "$(dirname "$0")/common.sh"
models=/usr/share/assimp/models

check() {
    local options=("${@:2}" --headless --size 161x91 --frames 3)
    "$bin/$1" "${options[@]}" --depth culled --screenshot a.png >said
    "$bin/$1" "${options[@]}" --screenshot b.png >/dev/null
    "$bin/$1" "${options[@]}" --depth all --no-cull >/dev/null
    grep -q 'drawn [1-9]' said || fail "$1 drew nothing"
    [[ $(stat -c %s culled) == $((161 * 91 * 4)) ]] || fail "$1 wrote the wrong size of depth"
    cmp culled all || fail "$1 lost a pixel"
    cmp a.png b.png || fail "$1 is not repeatable"
    "$bin/$1" --help | grep -q -- --no-cull || fail "$1 has no help"
}

check cubes --count 20000
check viewer --count 1500 --lod --model "$models/OBJ/spider.obj"
check forest --count 5000
check pusher --count 10000
check boids --count 5000
check grass --count 300000
check grass --count 300000 --endless --kind cross
check grass --count 300000 --kind billboard
check paint --count 100000
check engine --count 3000

env -u DISPLAY -u WAYLAND_DISPLAY "$bin/cubes" --count 10 --size 32x32 2>&1 | grep -c 'running headless' >/dev/null
refuses 'whole number' "$bin/cubes" --count -5
refuses 'WxH' "$bin/cubes" --size 100
refuses 'Unknown option' "$bin/cubes" --colour
refuses 'Cannot write' "$bin/cubes" --headless --count 1 --size 8x8 --screenshot nowhere/a.png
