# shellcheck shell=bash
# A pretend lab machine, for the suites of installing and building. Source it after harness.sh.
# shellcheck disable=SC2154 # harness.sh sets them
nobody=65534
# A campaign that compiles few kernels, since a new user has none in a cache.
# shellcheck disable=SC2034 # the suites use it
brief=(--seed 1 --runs 30 --minimize none --exclude 'launch,image,leaks')

# Makes the folders of an ordinary user: a home that is read-only, and tmp/ and work/ that are not.
needs_a_lab() {
    ((EUID == 0)) || skip "only root can become another user"
    unshare --mount --net true 2>/dev/null || skip "namespaces cannot be made here"
    chmod a+x "$scratch" .
    mkdir -m 555 home
    mkdir tmp work
    chown $nobody home tmp work
}

# Runs a command in work/ as that user, with no network and no checkout. The files that are named
# in the array `absent` are empty there.
in_the_lab() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount --net bash -ec '
        mount -t tmpfs none "$0"
        while [[ $1 != -- ]]; do mount --bind /dev/null "$1" && shift || exit 99; done
        cd work
        exec "${@:2}"' "$root" "${absent[@]}" -- \
        setpriv --reuid $nobody --regid $nobody --clear-groups \
        env -i PATH=/usr/bin:/bin HOME="$PWD/home" TMPDIR="$PWD/tmp" "$@"
}

# COMMAND...: it is fencepost, or stands for it.
runs_a_campaign() {
    exits 0 in_the_lab "$@" fuzz --bridge cl-host,gl-gl "${brief[@]}"
    holds work/out/summary.json '.programs == 30 and .steps_checked > 0'
    [[ -z $(ls -A home) ]] || fail "it wrote in the home folder"
    rm -r work/out
}

# FOLDER: copies the sources there.
copy_sources() {
    mkdir "$1"
    tar -C "$root" -c --exclude=./build --exclude=./out --exclude=./.git . | tar -C "$1" -x
}

# FOLDER: makes it a repository with one commit.
commit_all() {
    git -C "$1" init -q
    git -C "$1" add -A
    git -C "$1" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Start
}
