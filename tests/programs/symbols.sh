# The archive defines only myr_ symbols, has no writable data, and never prints or aborts.
source "$(dirname "$0")/common.sh"
library=$build/libmyriad.a

nm --defined-only --extern-only "$library" | awk 'NF == 3 { print $3 }' >defined
grep -q '^myr_cull$' defined
! grep -v '^myr_' defined || fail "symbols without the prefix"
! objdump -t "$library" | grep -E ' O \.(bss|data)\s' || fail "global state"
! nm --undefined-only "$library" | grep -Ew 'abort|exit|printf|fprintf|puts|__assert_fail' ||
    fail "it prints or stops the program"
