#!/usr/bin/env bash
# Runs a cluster on this machine until its standard input ends: a login node and three hosts, each
# in network and other namespaces of its own, with Slurm. Nothing in it can reach outside. Needs root.
#
#   cluster.sh DIR                 prints "ready" once it is up
#   DIR/on HOST COMMAND...         runs a command on login, node1, node2 or node3
set -euo pipefail
dir=$(realpath "$1")
hosts=(node1 node2 node3)
PATH=$PATH:/usr/sbin:/sbin

if [[ $$ != 1 ]]; then
    # The end of a PID namespace's first process takes all the others with it.
    exec unshare --net --uts --ipc --mount --pid --kill-child "$0" "$dir"
fi

write_scripts() {
    mkdir -p "$dir/bin"
    cat >"$dir/enter" <<END
#!/bin/sh
[ -f "$dir/\$1.pid" ] && [ ! -f "$dir/\$1.down" ] || { echo "\$1: no route to host" >&2; exit 255; }
pid=\$(cat "$dir/\$1.pid")
shift
exec nsenter --target "\$pid" --net --uts --ipc --mount --wd="\$PWD" "\$@"
END
    # Like ssh, it drops the environment, and hands the rest of its arguments to a shell.
    cat >"$dir/bin/ssh" <<END
#!/bin/sh
while [ "\${1#-}" != "\$1" ]; do shift; done
host=\$1
shift
exec "$dir/enter" "\$host" env -i PATH="$dir/bin:$PATH" HOME="$HOME" TEST_MARK="\${TEST_MARK-}" sh -c "\$*"
END
    cat >"$dir/on" <<END
#!/bin/sh
export SLURM_CONF="$dir/slurm.conf" PATH="$dir/bin:\$PATH"
exec nsenter --target $1 --pid --net --mount --wd="\$PWD" "$dir/enter" "\$@"
END
    chmod +x "$dir"/{enter,bin/ssh,on}
}

start_login_node() {
    hostname login
    echo 1 >"$dir/login.pid"
    printf '127.0.0.1 localhost\n10.0.0.100 login\n' >"$dir/hosts"
    for host in "${hosts[@]}"; do echo "10.0.0.${host#node} $host" >>"$dir/hosts"; done
    mount --bind "$dir/hosts" /etc/hosts
    mount -t tmpfs none /run
    mount -t tmpfs none /dev/shm
    mount -t sysfs none /sys
    ip link set lo up
    ip link add switch type bridge
    ip address add 10.0.0.100/24 dev switch
    ip link set switch up
}

start_host() {
    local host=$1
    unshare --net --uts --ipc --mount sleep infinity &
    echo $! >"$dir/$host.pid"
    until [[ $(cat /proc/$!/comm) == sleep ]]; do sleep 0.01; done
    ip link add "$host" type veth peer name eth0 netns $!
    ip link set "$host" master switch up
    "$dir/enter" "$host" sh -ec "
        hostname $host
        mount -t tmpfs none /dev/shm
        mount -t sysfs none /sys
        ip link set lo up
        ip address add 10.0.0.${host#node}/24 dev eth0
        ip link set eth0 up"
}

start_slurm() {
    export SLURM_CONF=$dir/slurm.conf
    mkdir -p "$dir"/slurm/{state,node1,node2,node3}
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=$dir/slurm/state
SlurmdSpoolDir=$dir/slurm/%n
SlurmctldLogFile=$dir/slurm/controller.log
SlurmdLogFile=$dir/slurm/%n.log
SlurmdPidFile=/run/%n.pid
MailProg=/bin/true
TmpFS=/dev/shm
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node[1-3] CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
END
    echo CgroupPlugin=cgroup/v1 >"$dir/cgroup.conf"
    mungekey --keyfile=/run/munge.key
    munged --force --key-file=/run/munge.key --socket=/run/munge.socket --pid-file=/run/munge.pid \
        --log-file=/run/munge.log --seed-file=/run/munge.seed
    slurmctld
    for host in "${hosts[@]}"; do "$dir/enter" "$host" slurmd; done
    for _ in {1..600}; do
        [[ $(sinfo --noheader --states=idle --format=%D) == 3 ]] && return
        sleep 0.1
    done
    echo "Slurm didn't come up: see $dir/slurm" >&2
    return 1
}

read -r pid_outside _ </proc/self/stat
mount -t proc none /proc
write_scripts "$pid_outside"
start_login_node
for host in "${hosts[@]}"; do start_host "$host"; done
if command -v slurmctld >/dev/null; then start_slurm; fi
echo ready
read -r _ || true
