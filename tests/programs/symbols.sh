# The archive defines only myr_ symbols, has no writable data, never prints or aborts, and prefetches.
source "$(dirname "$0")/common.sh"
library=$build/libmyriad.a

nm --defined-only --extern-only "$library" | awk 'NF == 3 { print $3 }' >defined
grep -q '^myr_cull$' defined
! grep -v '^myr_' defined || fail "symbols without the prefix"
! objdump -t "$library" | grep -E ' O \.(bss|data)\s' || fail "global state"
! nm --undefined-only "$library" | grep -Ew 'abort|exit|printf|fprintf|puts|__assert_fail' ||
    fail "it prints or stops the program"

# GCC drops the calls of a function that only prefetches, unless MYR_PREFETCH prevents it.
ar p "$library" commit.c.o >commit.o
objdump -d commit.o | grep -Ec 'prefetch|prfm' >/dev/null || fail "the commit's look-ahead was compiled away"
