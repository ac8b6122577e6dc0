#!/bin/bash
# Tells CloudFormation how the first boot went, leaves the reason if it failed, and gives up a node that cannot boot.
set -uo pipefail
# shellcheck source=/dev/null
source /opt/kube-aws/bin/lib.sh

INSTANCE_ID=$(retry 20 imds instance-id) || die "the instance metadata service does not answer"

reason=/run/kube-aws/boot-report

# Prints the first unit that has failed, keeps restarting or is stuck. What the
# kubelet requires counts too, whoever added it.
broken_unit() {
  local units
  [[ ! -s $STUCK_UNIT ]] || { cat "$STUCK_UNIT" && return; }
  read -ra units <<<"$WATCHED_UNITS $(systemctl show -p Requires --value kubelet.service)"
  systemctl show -p Id,LoadState,ActiveState,NRestarts -- "${units[@]}" | awk -v RS= '
    /ActiveState=failed|LoadState=(bad-setting|error|masked)|NRestarts=([3-9]|[1-9][0-9])/ && !found++ {
      match($0, /Id=[^\n]*/)
      print substr($0, RSTART + 3, RLENGTH - 3)
    }'
}

# The kubelet numbers a container's logs by restart. Prints the newest one that
# is not empty, if the container has restarted at least so many times.
crash_log() {
  local logs
  logs=$(find /var/log/pods -path "*/$1/*.log" -size +0 -printf '%f %p\n' 2>/dev/null | sort -n | tail -n 1)
  [[ $logs =~ ^([0-9]+)\.log\ (.*) ]] && ((BASH_REMATCH[1] >= $2)) && echo "${BASH_REMATCH[2]}"
}

unit_lines() { journalctl -b --no-pager -q -o cat -n "$2" -u "$1"; }

# A program that refuses a flag may print its whole usage after the reason.
pod_lines() { cut -d' ' -f4- "$1" | grep -vE '^( |$)|^(Usage|.* flags):$' | tail -n 12; }

# A run that has only just started has not said yet why it will crash. The
# kubelet keeps the log of the run before it, until this one has ended too.
last_pod_crash() { pod_lines "${1%/*}/$(($(basename "$1" .log) - 1)).log" 2>/dev/null || pod_lines "$1"; }

# Leaves out a run that is still going, for the same reason.
last_unit_crash() {
  unit_lines "$1" 1000 | awk '{ line[NR] = $0 } /: Scheduled restart job/ { end = NR - 1 } /: Failed with result / { end = 0 }
    END { for (i = 1; i <= (end ? end : NR); i++) print line[i] }' | tail -n 20
}

# Prints what is broken, and fails if nothing is.
breakage() {
  local unit watch log
  unit=$(broken_unit)
  if [[ -n $unit ]]; then
    echo "unit $unit failed"
    if [[ -s $STUCK_UNIT ]]; then unit_lines "$unit" 20; else last_unit_crash "$unit"; fi
    return 0
  fi
  # Add-ons may crash a few times while what they need comes up.
  for watch in kube-apiserver:3 kube-controller-manager:3 kube-scheduler:3 kube-proxy:5 '*flannel:5' '*cloud-controller*:5'; do
    log=$(crash_log "${watch%:*}" "${watch#*:}") || continue
    echo "pod $(cut -d_ -f2 <<<"$log") keeps crashing"
    last_pod_crash "$log"
    return 0
  done
  return 1
}

timed_out() {
  local units
  echo "timed out waiting for $1"
  read -ra units <<<"$WATCHED_UNITS"
  for unit in "${units[@]}"; do
    if [[ $unit == kubelet.service || $unit == kube-aws-etcd.service || $(systemctl is-active "$unit") == activating ]]; then
      echo "-- $unit"
      unit_lines "$unit" 12
    fi
  done
}

# tell TEXT adds to the node's report.
tell() {
  (umask 077 && echo "$1" >>"$reason")
  report "$BOOT_REPORTS_KEY$INSTANCE_ID" <"$reason"
}

fail() {
  tell "$1"
  retry 5 signal FAILURE
}

# Auto Scaling replaces an instance that has stopped, and stopping needs neither a network nor a permission.
give_up() {
  tell "powering off after $SECONDS seconds, to be replaced"
  systemctl poweroff
  exit 1
}

# A failure is reported once. The wait goes on, since its cause may pass and no stack operation may be there to remove the node.
await_health() {
  local broken waiting status said='' in_use=false
  while true; do
    [[ -e /run/kube-aws/settings ]] || refresh_settings 2>/dev/null
    [[ ! -e $reason ]] && broken=$(breakage) && fail "$broken"
    waiting=$(/opt/kube-aws/bin/health.sh)
    status=$?
    ((status != 0)) || break
    ((status != 2)) || in_use=true
    [[ $waiting == "$said" ]] || log "waiting for $waiting"
    said=$waiting
    [[ -e $reason ]] || ((SECONDS <= $(limit BOOT_SECONDS))) || fail "$(timed_out "$waiting")"
    [[ $in_use == true ]] || ((SECONDS <= $(limit GIVE_UP_SECONDS))) || give_up
    if [[ -e $reason ]]; then sleep 10; else sleep 2; fi
  done
}

# `start` and `nodes replace` wait for this, as a stack waits for a signal.
tell_ready() { retry 10 s3_put "$READY_REPORTS_KEY$INSTANCE_ID" "$STATE/booted"; }

await_health
touch "$STATE/booted"
# CloudFormation has had this node's answer, and may by now be rolling back.
if [[ -e $reason ]]; then
  tell "the node does its job after all, $SECONDS seconds after it started"
  tell_ready
  exit
fi
log "healthy after $SECONDS seconds"
retry 10 signal SUCCESS 2>/run/kube-aws/signal-error
case $? in
0) ;;
40) log "no stack operation is waiting for this node" && tell_ready ;;
*) { echo "healthy, but could not signal CloudFormation" && tail -n 1 /run/kube-aws/signal-error; } | report "$BOOT_REPORTS_KEY$INSTANCE_ID" ;;
esac
