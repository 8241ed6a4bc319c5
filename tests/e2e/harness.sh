# shellcheck shell=bash
# What the end-to-end suites share. A suite sources this, and calls `check NAME COMMAND...` for each
# test and `finish` at its end. Each test runs in an empty folder, and stops at its first failure.
# ONLY=PATTERN in the environment leaves out the tests whose names do not match.
set -u
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
count=0
# For a campaign without the shipped known lists: keeps it from the real bugs of Debian 12's drivers.
# shellcheck disable=SC2034 # the suites use it
no_real_bugs=(--exclude 'from-view,to-view,shared-level,import-offset,exact-fit,out-of-order,cl+breach,leaks+buffer-image,clEnqueueFillImage+excess,cl+launch+r16f,early-failure,leaks+new-context,compute+new-context,respecify+orphan,levels-reversed,mutable+parameters-last,mutable+default-parameters,glBindBufferRange+opaque-fd,failed-event-callback,failed-command-callback')
# For a campaign under a lost OpenCL ordering: PoCL crashes if an unmap overtakes its map.
# shellcheck disable=SC2034
no_maps=(--exclude cl+cl-host)

check() {
    local name=$1 status
    [[ $name =~ ${ONLY:-} ]] || return 0
    mkdir "$scratch/$((++count))"
    (
        set -e
        cd "$scratch/$count"
        "${@:2}"
    ) >"$scratch/log" 2>&1
    status=$?
    if ((status == 0)); then
        echo "ok $count - $name"
    elif [[ -f $scratch/$count/skip ]]; then
        echo "ok $count - $name # SKIP $(<"$scratch/$count/skip")"
    else
        echo "not ok $count - $name"
        sed 's/^/# /' "$scratch/log"
    fi
}

finish() {
    echo "1..$count"
}

fail() {
    echo "$*"
    tail -n 30 stdout stderr 2>/dev/null
    exit 1
}

skip() {
    echo "$*" >skip
    exit 1
}

# USUAL THOROUGH: prints the one that applies.
sized() {
    if [[ -z ${FENCEPOST_THOROUGH:-} ]]; then echo "$1"; else echo "$2"; fi
}

needs_thorough() {
    [[ -n ${FENCEPOST_THOROUGH:-} ]] || skip "it is slow: ./run test --thorough runs it"
}

# TEST...
if_thorough() {
    needs_thorough
    "$@"
}

# A campaign minimizes only where a test asks it to, with a later --minimize.
fencepost() {
    [[ ${1:-} != fuzz && ${1:-} != soak ]] || set -- "$1" --minimize none "${@:2}"
    "$build/fencepost" "$@"
}

# Skips the test, with the doctor's reason, unless the bridge works here.
needs() {
    local reason
    [[ -s $scratch/doctor ]] || fencepost doctor --json >"$scratch/doctor" || true
    reason=$(jq -r --arg name "$1" '.bridges[] | select(.name == $name) | .reason' "$scratch/doctor")
    [[ -z $reason ]] || skip "$reason"
}

needs_pocl_3() {
    needs cl-host
    jq -e 'any(.devices[]; .chosen and .api == "cl" and (.version | test("^3\\.1\\b")))' "$scratch/doctor" >/dev/null ||
        skip "this is not PoCL 3.1"
}

# For tests/standins/gpus.c.
needs_pretend_gpus() {
    needs cl-host
    jq -e 'all(.devices[]; .software)' "$scratch/doctor" >/dev/null || skip "a real GPU would be taken for a pretend one"
}

# Runs a command with one fault of tests/faults/ under it.
faulty() {
    FENCEPOST_FAULT=$1 LD_PRELOAD=$build/tests/faults.so "${@:2}"
}

# LAYER FAULT COMMAND...: the same with a fault of build/tests/LAYER.so, over whatever is preloaded.
faulty_in() {
    FENCEPOST_FAULT=$2 LD_PRELOAD="$build/tests/$1.so ${LD_PRELOAD:-}" "${@:3}"
}

# Runs a command with one fault of tests/faults/flaky.c under it, and any that `faulty` has planted.
flaky() {
    FENCEPOST_FLAKY=$1 LD_PRELOAD="$build/tests/flaky.so ${LD_PRELOAD:-}" "${@:2}"
}

# FAULTS COMMAND...: the same with any faults of tests/faults/several.c.
several() {
    FENCEPOST_FAULTS=$1 LD_PRELOAD=$build/tests/several-faults.so "${@:2}"
}

# Runs a command as if no driver were installed.
driverless() {
    mkdir -p nothing
    __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent OCL_ICD_VENDORS=$PWD/nothing \
        DISPLAY='' FENCEPOST_XVFB=/nonexistent OCL_ICD_FILENAMES='' CUDA_VISIBLE_DEVICES='' "$@"
}

# Runs a command into the files stdout and stderr, and expects its exit status.
exits() {
    local status=0
    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "expected status $1, got $status from: ${*:2}"
}

has() {
    grep -qE -- "$2" "$1" || fail "$1 does not match '$2': $(head -c 2000 "$1")"
}

lacks() {
    [[ -f $1 ]] || fail "there is no $1"
    ! grep -qE -- "$2" "$1" || fail "$1 matches '$2'"
}

# Expects a jq filter to be true of a file.
holds() {
    jq -e "$2" "$1" >/dev/null || fail "not true of $1: $2: $(head -c 3000 "$1")"
}

# Writes a program whose body is on standard input, and so starts on line 2.
program() {
    { echo "fencepost 1" && cat && echo end; } >"$1"
}

# FILE NAME VERSION LINE...: adds a bug of PoCL's to a known list. Its program's body is on standard input.
list_bug() {
    [[ -f $1 ]] || echo 'fencepost-known 2' >"$1"
    { printf '%s\n' "bug $2" 'driver cl Portable Computing' "version $3" "${@:4}" 'fencepost 1' && cat && echo end; } >>"$1"
}

# Prints the folder of the first new finding in a campaign's folder. Generated programs may also
# meet a known bug of the real drivers, in one run and not in the next.
first_finding() {
    echo "$1/findings/$(jq -r '[.finding_list[] | select(.known | not)][0].id' "$1/summary.json")"
}

# Prints the step of a finding's program that one of its JSON fields names.
step_named() {
    grep -E "# $(jq ".$2" "$1/finding.json")\$" "$1/program.fp"
}
