# Paints with real mouse events, and checks the files. It runs under xvfb-run.
source "$(dirname "$0")/common.sh"
small=(--count 30000 --size 320x200)

drag() {
    xdotool mousemove --window "$window" 120 100 mousedown 1
    pause
    xdotool mousemove --window "$window" 200 110
    pause
    xdotool mouseup 1
    pause
}

picture() {
    "$bin/paint" "${small[@]}" --headless --frames 1 --maps "$1" --screenshot "$1.png" >/dev/null
}

open_window paint "${small[@]}" --maps undone
drag
xdotool key z
close_window
open_window paint "${small[@]}" --maps painted
drag
xdotool key 3
pause
drag
close_window
for maps in absent undone painted; do
    picture $maps
done
cmp absent.png undone.png || fail "undo did not restore the maps"
! cmp -s undone/density.png painted/density.png || fail "erasing changed nothing"
! cmp -s undone/color.png painted/color.png || fail "recolouring changed nothing"
cmp undone/size.png painted/size.png
! cmp -s absent.png painted.png || fail "the saved maps were not loaded"

cp -r painted blocked
ln -s /dev/full blocked/color.png.new
open_window paint "${small[@]}" --maps blocked 2>complaint
xdotool key 1
pause
drag
! close_window || fail "a failed save ended with success"
grep -q 'No space left' complaint || fail "a failed save said: $(cat complaint)"
diff -r painted blocked || fail "a failed save touched the old files"

python3 "$(dirname "$0")/write_twins.py"
for maps in grey deep palette rgb; do
    picture $maps
    cmp grey.png $maps.png || fail "the $maps PNG loads differently"
done
! cmp -s absent.png grey.png || fail "the twins were not loaded"
head -c 60 grey/density.png >rgb/density.png
refuses 'Cannot load rgb/density.png' picture rgb
