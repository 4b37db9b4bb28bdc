# shellcheck shell=bash
# kubeadm join, with the configuration that zonedeck hands over once the control plane serves.

export CREDENTIALS=$ROOT/etc/kubernetes/kubelet.conf
# shellcheck source=../lib/kubernetes.sh
. "$BUNDLE/lib/kubernetes.sh"

await_join_data() {
  local deadline=$((SECONDS + $(limit "$CONTROL_PLANE_SECONDS")))
  mark waiting kubernetes
  until [[ -e $JOIN ]]; do
    ((SECONDS < deadline)) || fail "no word came from the control plane"
    sleep 0.5
  done
  mark joining kubernetes
}

install_part() {
  rm -f "$JOIN"
  prepare_node
  await_join_data
  # The hash of its authority's key tells one cluster from the next.
  local membership
  membership="$MACHINE $(grep -o 'sha256:[0-9a-f]*' "$JOIN")"
  if holds "$MEMBER" "$membership" && [[ -e $CREDENTIALS ]]; then
    start_unit kubelet # which registers the node again, if it was removed
  else
    run_kubeadm "$JOIN_SECONDS" join --config "$JOIN"
    remember "$MEMBER" "$membership"
  fi
  rm -f "$JOIN"
  label_node
}

check_part() { check_node; }
