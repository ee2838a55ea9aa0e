# Sourced by the tests of whole programs, whose one argument is the build folder.
set -euo pipefail
build=$1
bin=$build/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# refuses TEXT COMMAND...: the command exits with 1 and says TEXT.
refuses() {
    local text=$1 status=0
    shift
    "$@" >said 2>&1 || status=$?
    [[ $status == 1 ]] && grep -qF -- "$text" said || fail "$* gave $status: $(cat said)"
}

# Starts a demo in a window of the X server that the test runs under, and waits for the window.
open_window() {
    "$bin/$1" "${@:2}" >said &
    demo=$!
    window=$(timeout 60 xdotool search --sync --onlyvisible --name "^$1\$")
    xdotool windowfocus --sync "$window"
}

# The frame that follows input takes a while in software.
pause() {
    sleep 1.5
}

close_window() {
    pause
    xdotool key Escape
    wait "$demo"
}
