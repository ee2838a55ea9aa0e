# Drives a real GLFW window with real key events. It runs under xvfb-run.
source "$(dirname "$0")/common.sh"

open_window minimal
pause
kill -0 "$demo" || fail "minimal stopped"
close_window

open_window cubes --count 500 --size 320x200 --screenshot last.png
for key in Up Right f h space; do
    xdotool key $key
    pause
done
xdotool windowsize --sync "$window" 400 240
close_window
grep -q '^2000 instances' said || fail "the arrow keys did not change the count: $(cat said)"
grep -q 'shadows off, frozen' said || fail "F and H did nothing: $(cat said)"
grep -q 'paused' said || fail "Space did not pause: $(cat said)"
[[ $(od -An -tx1 -j16 -N8 last.png) == ' 00 00 01 90 00 00 00 f0' ]] || fail "it did not resize"
