# Every suite runs, passes its own depth checks, and prints JSON.
source "$(dirname "$0")/common.sh"
small=(--frames 1 --size 160x90)

for scene in sparse meadow forest memory edits churn grass city views trickle giant context scaling; do
    "$bin/bench" --scene $scene --count 3000 "${small[@]}" --json | python3 -c '
import json, sys
results = json.load(sys.stdin)["results"]
assert sum(row["scene"] == sys.argv[1] for row in results) >= 3, results' $scene
done

python3 -c '
import struct
open("own", "wb").write(b"".join(struct.pack("7f", i - 50, 0, -90, 0, 0, 0, 1) for i in range(100)))
open("nan", "wb").write(struct.pack("7f", 0, float("nan"), 0, 0, 0, 0, 1))'
"$bin/bench" --instances own "${small[@]}" | grep -Ec 'myriad .* 100 +1200 ' >/dev/null
head -c 100 own >cut
refuses '28 an instance' "$bin/bench" --instances cut "${small[@]}"
refuses 'MYR_ERROR_NOT_FINITE' "$bin/bench" --instances nan "${small[@]}"
refuses 'There is no scene' "$bin/bench" --scene nothing
