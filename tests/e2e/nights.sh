# shellcheck shell=bash
# Short campaigns that learn planted faults, on a pretend series of versions of the OpenCL driver.
# shellcheck source=tests/e2e/browser.sh
. "$(dirname "$0")/browser.sh"

# Each has one fault of tests/faults/several.c. Long fills can also crash.
fill=$'buffer b 64 on=cl0\ncl0 fill b via=clear'
image_fill=$'image t rgba8 2d 4x4 on=cl0\ncl0 fill t via=clear'
both='lost-short-fill,refused-image-fill'

# VERSION FAULTS COMMAND...
on_version() {
    STANDIN_CL_VERSION=$1 FENCEPOST_FAULTS=$2 \
        LD_PRELOAD="$build/tests/version-standin.so $build/tests/several-faults.so ${LD_PRELOAD:-}" "${@:3}"
}

# FOLDER BODY...: programs that its campaigns run first.
seed() {
    local body
    mkdir -p "$1/corpus"
    for body in "${@:2}"; do program "$1/corpus/$(cksum <<<"$body" | cut -d' ' -f1).fp" <<<"$body"; done
}

# FOLDER VERSION FAULTS FLAG...
night() {
    on_version "$2" "$3" fencepost fuzz --out "$1" --bridge cl-host --cl-device portable --seed 1 --runs 2 \
        --minimize 1m --known none "${no_real_bugs[@]}" "${@:4}"
}

# The folder one/, in which version 1.0 has both faults: the findings $lost and $refused.
first_night() {
    needs cl-host
    if [[ ! -d $scratch/one ]]; then
        seed one "$fill" "$image_fill"
        exits 1 night one 1.0 $both
        holds one/summary.json '.findings == 2'
        mv one "$scratch/one"
    fi
    cp -r "$scratch/one" one
    # shellcheck disable=SC2034 # the suites use them
    lost=$(basename one/findings/mismatch-*) refused=$(basename one/findings/error-*)
}

# FOLDER VERSION FAULTS: a night with the list of one/, which must find nothing new. It is run once.
later_night() {
    first_night
    exits 0 fencepost accept one
    if [[ ! -d $scratch/$1 ]]; then
        exits 0 night "$1" "$2" "$3" --known one/baseline.known
        cp -r "$1" "$scratch/$1"
    fi
    [[ -d $1 ]] || cp -r "$scratch/$1" .
}

# LIST NAME: leaves that entry in the file `entry`.
entry() {
    awk -v name="${2,,}" '$1 == "bug" { wanted = $2 == name } wanted' "$1" >entry
    [[ -s entry ]] || fail "$1 has no entry $2: $(cat "$1")"
}

# FILE: a list whose one bug shows in fills of both buffers and images.
write_two_variants() {
    cat >"$1" <<END
fencepost-known 2
bug fills
driver cl Portable Computing
version 1.0
fails mismatch:data
trigger clEnqueueFillBuffer
fencepost 1
$fill
end
fails error:CL_INVALID_VALUE
trigger clEnqueueFillImage
fencepost 1
$image_fill
end
END
}
