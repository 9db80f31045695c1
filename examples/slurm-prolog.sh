#!/bin/sh
# Drains a node whose fabric is faulty, before a job starts on it. In slurm.conf:
#
#   Prolog=/etc/slurm/fabricbench-prolog.sh
#
# Slurm gives a prolog no PATH, so the settings are in fabricbench.conf beside this script:
#
#   PATH=/opt/fabricbench/bin:/usr/bin:/bin    with fabricbench and scontrol
#   RULES=/etc/slurm/fabricbench-rules.yaml    optional: an inventory
#   METRICS=/var/lib/node_exporter/fb.prom     optional: for Prometheus
PATH=/usr/local/bin:/usr/bin:/bin
# shellcheck source=/dev/null
[ ! -r "${0%/*}/fabricbench.conf" ] || . "${0%/*}/fabricbench.conf"
export PATH

reason=$(timeout -s KILL 20 fabricbench health ${RULES:+--rules "$RULES"} ${METRICS:+--metrics-file "$METRICS"})
status=$?
case $status in
0) exit 0 ;;
1) ;;
*)
    # No fault was shown: a mistake in the rules, or too little time, must not drain the cluster.
    logger -p daemon.err -t fabricbench "health exited with $status, so this node is not checked"
    exit 0
    ;;
esac
scontrol update nodename="$SLURMD_NODENAME" state=drain reason="$reason"
# Slurm then requeues the job.
exit 1
