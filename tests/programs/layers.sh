# Each folder of the library includes only those before it, and only gpu calls GL.
sources=$(cd "$(dirname "$0")/../../src" && pwd)
source "$(dirname "$0")/common.sh"

later=(space records store gpu scene visibility vegetation)
for folder in base "${later[@]::6}"; do
    ! grep -E "#include \"($(IFS='|' && echo "${later[*]}"))/" "$sources/$folder"/* ||
        fail "$folder depends on a later folder"
    later=("${later[@]:1}")
done
! grep -rE '\bgl(\.|->)[A-Z]' "$sources" --exclude-dir=gpu || fail "GL is called outside gpu"
