# shellcheck shell=bash
# What the suites of replay and minimize share, beyond harness.sh.
# shellcheck source=tests/e2e/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

write_fill() {
    printf 'check end\nbuffer b 64 on=cl0\ncl0 fill b via=clear\n' | program "$1"
}

# Declares what `padding` and `race_steps` use.
objects() {
    cat <<'END'
buffer shared 4096 bridge=cl-host
buffer c 2048 on=cl0
buffer d 2048 on=cl0
buffer g 1024 on=gl0
image t rgba8ui 2d 16x16 on=gl0
END
}

# Prints five sound steps for each number.
padding() {
    local number
    for number; do
        cat <<END
cl0 fill c[$((number * 16)):1024]
cl0 copy c[0:512] -> d[$((number * 4)):$((number * 4 + 512))]
gl0 fill g
gl0 copy g -> t via=unpack
cl0 fill d[100:$((200 + number))]
END
    done
}

race_steps() {
    cat <<'END'
cl0 acquire shared
cl0 fill shared[1024:3072] via=clear
cl0 release shared
cl0 signal done
cl0 wait done via=host
host check shared[2048:4096]
END
}

# Writes the folder `found`, as an earlier release would have, whose lane 1 fails under the fault `crowded`.
write_crowded_finding() {
    local lane ways=(upload clear upload)
    mkdir -p found/batch
    for lane in 0 1 2; do
        printf 'salt %s\nbuffer b 776 on=cl0\ncl0 fill b via=%s\n' $lane "${ways[lane]}" |
            program found/batch/lane-00$lane.fp
    done
    sed '1a symptom mismatch:clEnqueueFillBuffer:stale: as found' found/batch/lane-001.fp >found/program.fp
}
