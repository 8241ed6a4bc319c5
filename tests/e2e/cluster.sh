# shellcheck shell=bash
# A Slurm cluster for a suite: a controller, and the nodes n1 and n2 with two pretend GPUs each.
# The suite starts again in namespaces of its own, so the daemons have only a private loopback, and
# end when it does.
slurm=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/slurm

# Installing Debian's packages would start daemons on this machine, so they are only unpacked.
unpack_slurm() (
    set -eo pipefail
    local packages=(slurmctld slurmd slurm-client slurm-wlm-basic-plugins) apt=(apt-get -qq) libraries file
    rm -rf "$slurm.new"
    mkdir -p "$slurm.new/lists/partial"
    cd "$slurm.new"
    if ! apt-get --simulate install "${packages[@]}" >/dev/null; then
        apt+=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists")
        "${apt[@]}" update
    fi
    mapfile -t libraries < <("${apt[@]}" --simulate --no-install-recommends install "${packages[@]}" |
        awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
    "${apt[@]}" download "${packages[@]}" "${libraries[@]}"
    for file in *.deb; do dpkg-deb --extract "$file" root; done
    for file in root/usr/sbin/*-wlm; do mv "$file" "${file%-wlm}"; done
    mv -T root "$slurm"
    rm -rf "$slurm.new"
)

namespaces=(unshare --net --pid --fork --kill-child --mount-proc)
no_cluster=
if [[ -n ${FENCEPOST_IN_CLUSTER:-} ]]; then
    trap 'exit 1' INT TERM
elif ((EUID != 0)); then
    no_cluster="slurmd needs root"
elif ! command -v ip >/dev/null; then
    no_cluster="iproute2 is not installed"
elif ! "${namespaces[@]}" true 2>/dev/null; then
    no_cluster="namespaces cannot be made here"
elif [[ ! -d $slurm ]] && complaint=$(unpack_slurm 2>&1); [[ ! -d $slurm ]]; then
    no_cluster="Debian's Slurm packages could not be fetched: ${complaint##*$'\n'}"
else
    FENCEPOST_IN_CLUSTER=1 exec "${namespaces[@]}" "$0" "$@"
fi

# shellcheck source=tests/e2e/harness.sh
. "$(dirname "$0")/harness.sh"

cluster=$scratch/cluster
if [[ -z $no_cluster ]]; then
    plugins=$(echo "$slurm"/usr/lib/*/slurm-wlm)
    export PATH=$slurm/usr/bin:$slurm/usr/sbin:$PATH SLURM_CONF=$cluster/slurm.conf
    export LD_LIBRARY_PATH=$plugins:${plugins%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi

# WHAT COMMAND...: waits until the command succeeds.
eventually() {
    local deadline=$((SECONDS + 180))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $1: $(squeue -t all; tail -n 20 "$cluster"/*.log ./*/tasks/*)"
        sleep 0.2
    done
}

configure() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
PluginDir=$plugins
AuthType=auth/none
CredType=cred/none
# A requeued job waits for this long.
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
ReturnToService=2
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/%n
SlurmctldPidFile=$cluster/controller.pid
SlurmdPidFile=$cluster/%n.pid
NodeName=n1 NodeAddr=127.0.0.1 Port=17001 CPUs=8 Gres=gpu:2
NodeName=n2 NodeAddr=127.0.0.1 Port=17002 CPUs=8 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
END
    printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$cluster/gres.conf"
}

nodes_are_up() {
    [[ $(sinfo --noheader --responding --states idle,mixed,allocated --format %D 2>/dev/null) == 2 ]]
}

# Starts it for the first test that asks.
needs_cluster() {
    local node
    [[ -z $no_cluster ]] || skip "$no_cluster"
    if [[ ! -d $cluster ]]; then
        mkdir -p "$cluster"/{state,n1,n2}
        configure
        ip link set lo up
        # Slurm resolves no IPv4 address on a machine that has none but 127.0.0.1.
        ip address add 127.0.0.2/8 dev lo
        slurmctld -D >"$cluster/controller.log" 2>&1 &
        for node in n1 n2; do
            # shellcheck disable=SC2016 # the inner shell expands them
            unshare --uts sh -c 'hostname "$0" && exec slurmd -D -N "$0" -d "$1"' "$node" "$slurm/usr/sbin/slurmstepd" \
                >"$cluster/$node.log" 2>&1 &
        done
    fi
    eventually "the nodes" nodes_are_up
}

# JOB STATE
job_is() {
    [[ $(squeue --noheader --array --states all --jobs "$1" --format %T | sort -u) == "$2" ]]
}
