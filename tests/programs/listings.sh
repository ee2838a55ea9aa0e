# Every listing in the README and docs/ compiles.
source "$(dirname "$0")/common.sh"
root=$(dirname "$0")/../..

for page in "$root"/README.md "$root"/docs/*.md; do
    awk -v stem="$(basename "$page" .md)" '
        /^```/ { file = ""; if (/^```(c|glsl)$/) file = stem "_" NR "." substr($0, 4); next }
        file { print > file }' "$page"
done
cmp README_*.c "$root/examples/minimal/main.c" || fail "the README's listing is not examples/minimal"
rm README_*.c

for listing in *.c; do
    cc -std=c11 -Wall -Werror -Wno-missing-braces -fsyntax-only -I"$root/include" -I"$build/examples/glad/include" \
        -include glad/gl.h -include myriad/grass.h "$listing"
done

# A GLSL listing's first line names what goes before it.
shaders=$build/shaders/myriad
for listing in *.glsl; do
    case $(head -1 "$listing") in
    *MYR_GLSL_VERTEX*) stage=vert before=("$shaders/vertex.glsl") ;;
    *MYR_GLSL_FRAGMENT*) stage=frag before=("$shaders/fragment.glsl") ;;
    *MYR_GLSL_COMPUTE*) stage=comp before=("$shaders/compute.glsl") ;;
    *myr_grass_glsl*) stage=vert before=("$shaders/vertex.glsl" "$shaders/blade.glsl") ;;
    *) fail "$listing does not say what it follows" ;;
    esac
    {
        echo '#version 430'
        printf '#define MYR_%s\n' {RECORDS_BINDING\ 4,PAGES_BINDING\ 5,SETS_BINDING\ 6,RESULTS_BINDING\ 7} \
            {LOCATION\ 15,GRASS_BINDING\ 0,GRASS_KIND\ 0u,GRASS_ENDLESS\ true,UNIT_0\ 0,UNIT_1\ 1}
        cat "${before[@]}" "$listing"
    } | glslangValidator --stdin -S $stage || fail "$listing"
done
