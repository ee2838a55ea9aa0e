# Model files load, however they were saved, or the message names the cause.
source "$(dirname "$0")/common.sh"
models=/usr/share/assimp/models

view() {
    "$bin/viewer" --headless --count 30 --size 96x54 --frames 1 --model "$@"
}

view "$models/glTF2/BoxTextured-glTF/BoxTextured.gltf" --screenshot external.png
view "$models/glTF2/BoxTextured-glTF-Binary/BoxTextured.glb" --screenshot binary.png
view "$models/glTF2/BoxTextured-glTF-Embedded/BoxTextured.gltf" --screenshot embedded.png
cmp external.png binary.png
cmp external.png embedded.png

printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 4 3\n' >clean.obj
printf '\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nv 1 1 0\r\nf 1 2 4 3' >'from windows.OBJ'
view clean.obj --screenshot clean.png
view 'from windows.OBJ' --screenshot windows.png
cmp clean.png windows.png

# A buffer may start with the bytes of a byte-order mark: here, those of 1.498.
{ printf '\xef\xbb\xbf\x3f' && head -c 12 /dev/zero && printf '\0\0\x80\x3f' && head -c 16 /dev/zero; } >marked.data
cat >marked.gltf <<'END'
{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
 "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
 "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
 "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "marked.data", "byteLength": 36}]}
END
view marked.gltf

# Flat shading splits every vertex, which must not stop the simplifier.
view "$models/STL/sphereWithHole.stl" --lod >lods.txt
grep -Eq 'triangles by LOD:( [0-9]+){4}' lods.txt || fail "too few LODs: $(cat lods.txt)"

cp "$models"/glTF2/BoxTextured-glTF/*.gltf lonely.gltf
head -c 200 lonely.gltf >cut.gltf
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n' >index.obj
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n' >lines.obj
printf 'v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n' >nan.obj
refuses 'No such file' view absent.obj
refuses 'BoxTextured0.bin' view lonely.gltf
refuses 'Cannot load' view cut.gltf
refuses 'index out of range' view index.obj
refuses 'no triangles' view lines.obj
refuses 'NaN' view nan.obj
refuses 'UTF-16' view "$models/OBJ/box_UTF16BE.obj"
: >blank.gltf
refuses 'it is empty' view blank.gltf
refuses 'Is a directory' view .
