# shellcheck shell=bash
# What the suites that use tests/faults/mishaps.c share.
# shellcheck source=tests/e2e/harness.sh
. "$(dirname "$0")/harness.sh"

# FAULT FLAG... It becomes the campaign, so run it in a subshell or in the background.
become_campaign() {
    touch kernel.log
    FENCEPOST_KERNEL_LOG=${log:-$PWD/kernel.log} FENCEPOST_FAULT=$1 LD_PRELOAD=$build/tests/mishaps.so \
        exec "$build/fencepost" fuzz --bridge cl-host --seed 1 --lanes 1 --known none --minimize none \
        "${no_real_bugs[@]}" "${@:2}"
}

campaign() (
    become_campaign "$@"
)

# The corpus runs first, the shortest program first. The second sets the fault off, in its step 2.
plant_corpus() {
    needs cl-host
    mkdir -p out/corpus
    printf 'buffer first 8 on=cl0\ncl0 fill first via=clear\n' | program out/corpus/harmless
    program out/corpus/trigger <<END
buffer b 64 on=cl0
image t rgba8 2d 4x4 on=cl0
cl0 fill b via=clear
cl0 fill t via=clear
cl0 fill b via=upload
END
}

# PROCESS COMMAND... Waits until the command succeeds.
while_it_runs() {
    until "${@:2}"; do
        kill -0 "$1" || fail "it ended before: ${*:2}"
        sleep 0.02
    done
}
