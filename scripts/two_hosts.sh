#!/usr/bin/env bash
# Runs a command as two MPI ranks on two make-believe hosts, to try a run across nodes on one machine. The hosts are
# network namespaces with names of their own, joined by a virtual cable and to nothing else. Needs root and iproute2.
#
#     scripts/two_hosts.sh build/mdmini -s system.tpr -nb cpu
set -euo pipefail

case ${1:-} in
--check) # whether this machine allows it
    ip netns add "mdmini-check-$$" && ip netns delete "mdmini-check-$$" && unshare --uts true
    exit
    ;;
--enter) # stands in for ssh: --enter HOST COMMAND...
    host=$2
    shift 2
    exec ip netns exec "$host" unshare --uts sh -c "hostname $host && $*"
    ;;
esac

first=mdmini-$$-a second=mdmini-$$-b
trap 'ip netns delete "$first"; ip netns delete "$second"' EXIT
ip netns add "$first"
ip netns add "$second"
ip link add cable netns "$first" type veth peer name cable netns "$second"
number=0
for host in "$first" "$second"; do
    ip -n "$host" address add "192.0.2.$((++number))/24" dev cable
    ip -n "$host" link set cable up
    ip -n "$host" link set lo up
done

script=$(realpath "$0")
"$script" --enter "$first" "$(printf '%q ' mpirun --allow-run-as-root --host "$first,$second" -np 2 --bind-to none \
    --mca plm_rsh_agent "$script --enter" --mca pml ob1 --mca btl self,tcp --mca if_base_do_not_resolve 1 "$@")"
echo "$(ip netns exec "$first" cat /sys/class/net/cable/statistics/tx_bytes) bytes crossed the cable from the first host."
