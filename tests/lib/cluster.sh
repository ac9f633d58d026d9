# shellcheck shell=bash
# A cluster of namespaces, in place of tap.sh: the test runs on the host `head`, beside `node1` and `node2`. Each has its
# own name, address, /dev/shm and $TMPDIR, and they share every other file. No traffic can leave, and since the test is
# the first process of a namespace of its own, nothing that it started outlives it.

if [[ -z ${MPITCHECK_IN_CLUSTER-} ]]; then
    PATH=$PATH:/usr/sbin:/sbin
    confine=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)
    if ! why=$("${confine[@]}" sh -c 'ip link add type bridge && ip link add type veth && hostname head &&
            mount -t sysfs sysfs /sys && nsenter --version' 2>&1); then
        printf 'ok 1 - %s # SKIP cannot make network namespaces (it takes root and iproute2): %s\n1..1\n' "${0##*/}" "${why%%$'\n'*}"
        exit
    fi
    MPITCHECK_IN_CLUSTER=1 exec "${confine[@]}" "$0" "$@"
fi

# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

declare -A holder_of
# An allocation around the test is none of this cluster's.
unset "${!SLURM_@}"
unset I_MPI_FABRICS HYDRA_IFACE OMPI_MCA_{oob,btl}_tcp_if_include MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE "${!FI_@}"
export OMPI_MCA_btl='^openib,ofi,uct,usnic' UCX_TLS=self,sm,tcp TMPDIR=/dev/shm/tmp

# on HOST COMMAND...
on() {
    nsenter --target "${holder_of[$1]}" --net --mount --uts --wd="$PWD" "${@:2}"
}

# Gives the current namespaces the name $1 and the address $3 on the interface $2.
# shellcheck disable=SC2016 # for another shell
settle='hostname "$1" && mount -t sysfs sysfs /sys && mount -t tmpfs tmpfs /dev/shm && mkdir /dev/shm/tmp &&
    ip link set lo up && ip address add "$3/24" dev "$2" && ip link set "$2" up'

add_node() {
    unshare --net --mount --uts sleep infinity &
    holder_of[$1]=$!
    while [[ -e /proc/$! && $(<"/proc/$!/comm") != sleep ]]; do sleep 0.01; done
    ip link add name "$1" type veth peer name eth0 netns $! && ip link set "$1" master eth0 up && on "$1" sh -ec "$settle" - "$1" eth0 "$2"
}

make_cluster() {
    printf '127.0.0.1 localhost\n192.0.2.10 head\n192.0.2.1 node1\n192.0.2.2 node2\n' >hosts
    mount --bind hosts /etc/hosts && ip link add eth0 type bridge && sh -ec "$settle" - head eth0 192.0.2.10 &&
        add_node node1 192.0.2.1 && add_node node2 192.0.2.2
}

if ! make_cluster; then
    check "the cluster comes up" false
    exit
fi

# hosts_in DIRECTORY: the hosts on which that run's ranks started, as one sorted line.
hosts_in() {
    find "$1" -name 'rank-*.jsonl' -exec head -qn1 {} + | jq -rs 'map(.text) | unique | join(" ")'
}

# As in a batch job, whose output directory is on a disk that the other hosts do not have.
invisible_output_is_an_error() {
    ends 3 'host node. cannot see the output directory' &&
        holds '[.runs[].cases[].status] | unique == ["error"]' "$1/results.json"
}
