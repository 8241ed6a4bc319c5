# shellcheck shell=bash
# What the suites of export share. SAMPLE in the environment is how many generated programs each
# bridge exports, in place of the few that CI has time for.
# shellcheck source=tests/e2e/harness.sh
. "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

flags=() # that choose the devices

# FILE [COMPILER]: builds it in its folder by the command in its opening comment, with every warning.
compile() {
    local command
    command=$(sed -n '/^\*\//q; s/^cc //p' "$1")
    [[ $command && $command != *$'\n'* ]] || fail "$1 does not have one build command"
    (cd "$(dirname "$1")" && sh -c "${2:-cc} $command -Wall -Wextra -Werror") || fail "$1 does not compile"
}

# BRIDGE: the first GL platform on which it works.
platform_of() {
    jq -r --arg name "$1" '.bridges[] | select(.name == $name) | .flavours[0].platform' "$scratch/doctor"
}

# INPUT [FLAG...]: makes ./bug.
export_bug() {
    exits 0 fencepost export "$@" "${flags[@]}" -o bug.c
    compile bug.c
}

# UNDER...: exports bug.fp from under a fault. The short file must show it there and only there.
short_shows() {
    exits 0 "$@" fencepost export bug.fp --time 0.3 "${flags[@]}" -o short.c
    has stdout 'It was built and run here, and fails'
    lacks stderr 'only the full form'
    compile short.c
    exits 1 "$@" ./short
    has stdout '^FAIL'
    exits 0 ./short 4
    has stdout '^PASS'
}

# PATTERN UNDER...: the same for both forms. The full one, ./bug, must print the pattern.
shows() {
    short_shows "${@:2}"
    exits 0 "${@:2}" fencepost export bug.fp --full --time 0.3 "${flags[@]}" -o bug.c
    has bug.c 'A reproducer for a driver bug'
    compile bug.c
    exits 1 "${@:2}" ./bug
    has stdout "$1"
    exits 0 ./bug 4
    has stdout '^PASS: .* 4 runs'
}

# PROGRAM PLATFORM
passes_exported() {
    form_passes "$1" "$2" full --full && form_passes "$1" "$2" short
}

# PROGRAM PLATFORM FORM [FLAG]: a failure counts only if the program does not fail in Fencepost too.
form_passes() {
    local name=${1##*/}-$3
    fencepost export "$1" --runs 3 --gl-platform "$2" "${@:4}" -o "$name.c" >/dev/null
    compile "$name.c"
    "./$name" >"$name.log" 2>&1 && return
    if (($? == 1)) && ! fencepost replay "$1" --runs 200 --gl-platform "$2" "${flags[@]}" >>"$name.log" 2>&1; then
        touch "${1##*/}.excused"
        return
    fi
    cat "$name.log" "$1"
    grep -oE 'line [0-9]+' "$name.log" | while read -r _ line; do
        sed -n "$((line > 8 ? line - 8 : 1)),${line}p" "$name.c"
    done
    return 1
}

# BRIDGE COUNT [FLAG...]: leaves the longest programs of a short campaign in the array `sample`.
take_sample() {
    local count=${SAMPLE:-$2}
    fencepost fuzz --bridge "$1" --seed 1 --runs $((count * 4 + 8)) --minimize none "${flags[@]}" "${@:3}" >stdout 2>stderr || (($? == 1)) ||
        fail "the campaign did not run"
    mapfile -t sample < <(grep -c '' out/corpus/* | sort -t: -k2,2nr -k1,1 | head -n "$count" | cut -d: -f1)
    ((${#sample[@]} == count)) || fail "the corpus has only ${#sample[@]} programs"
}

# PLATFORM PROGRAM...
all_pass_exported() {
    local file waiting=() failed=0
    for file in "${@:2}"; do
        if ((${#waiting[@]} >= $(nproc))); then
            wait "${waiting[0]}" || ((++failed))
            waiting=("${waiting[@]:1}")
        fi
        passes_exported "$file" "$1" &
        waiting+=($!)
    done
    for file in "${waiting[@]}"; do
        wait "$file" || ((++failed))
    done
    ((failed == 0)) || fail "$failed exported programs did not pass"
    (($(find . -name '*.excused' | wc -l) * 2 < $# - 1)) || fail "the driver fails half of the programs: $(cat ./*.log)"
}

# BRIDGE COUNT PLATFORM [FLAG...]
sample_passes() {
    take_sample "$1" "$2" --gl-platform "$3" "${@:4}"
    all_pass_exported "$3" "${sample[@]}"
}
