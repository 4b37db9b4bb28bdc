# shellcheck shell=bash
# kubeadm init, the network plugin and the device plugin.

export CREDENTIALS=$ROOT/etc/kubernetes/admin.conf
# shellcheck source=../lib/kubernetes.sh
. "$BUNDLE/lib/kubernetes.sh"

initialise() {
  if holds "$MEMBER" "$MACHINE $SETTINGS" && [[ -e $CREDENTIALS ]]; then return; fi
  # The last document is the cluster's, and the patch release is known only now.
  cat "$STEP/kubeadm.yaml" - <<<"kubernetesVersion: v$(kubernetes_version)" >"$KUBERNETES/kubeadm.yaml"
  run_kubeadm 900 init --config "$KUBERNETES/kubeadm.yaml" --skip-token-print
  remember "$MEMBER" "$MACHINE $SETTINGS"
}

give_login_user_access() {
  local login home
  login=$(<"$RUN/login")
  home=$ROOT$(getent passwd "$login" | cut -d : -f 6)
  install -D -m 600 "$CREDENTIALS" "$home/.kube/config"
  chown "$login:" "$home/.kube" "$home/.kube/config"
}

apply_network_plugin() {
  local manifest=$WORK/network.yaml
  case $NETWORK in
    flannel)
      fetch "$GITHUB/flannel-io/flannel/releases/download/v$NETWORK_VERSION/kube-flannel.yml" "$manifest"
      sed -i "s|10\.244\.0\.0/16|$POD_RANGE|" "$manifest"
      ;;
    calico)
      # This manifest reads the pods' range from kubeadm, and wraps all their traffic, as EC2 needs.
      fetch "$GITHUB/projectcalico/calico/raw/v$NETWORK_VERSION/manifests/calico.yaml" "$manifest"
      ;;
  esac
  retry kube apply --filename "$manifest" || fail "the cluster does not accept $NETWORK $NETWORK_VERSION"
}

apply_device_plugin() {
  sed "s|@VERSION@|$DEVICE_PLUGIN|" "$BUNDLE/files/device-plugin.yaml" >"$WORK/device-plugin.yaml"
  retry kube apply --filename "$WORK/device-plugin.yaml" || fail "the cluster does not accept the device plugin"
}

# Adding the taint first lets its removal succeed on every run.
set_taint() {
  local taint=node-role.kubernetes.io/control-plane:NoSchedule
  retry kube taint node "$NODE" --overwrite "$taint"
  if [[ -z $DEDICATED ]]; then retry kube taint node "$NODE" "$taint-"; fi
}

install_part() {
  if [[ -e $MEMBER && $(<"$MEMBER") == "$MACHINE "* ]] && ! holds "$MEMBER" "$MACHINE $SETTINGS"; then
    fail "the cluster was built with other settings, and only a new environment can change them"
  fi
  prepare_node
  initialise
  systemctl start kubelet
  await 300 "the API server" kube get --raw /readyz
  mark serving kubernetes
  give_login_user_access
  apply_network_plugin
  if [[ -n $DEVICE_PLUGIN ]]; then apply_device_plugin; fi
  set_taint
  label_node
}

dns_is_up() {
  kube get pods --namespace kube-system --selector k8s-app=kube-dns
  [[ $(kube get deployment coredns --namespace kube-system --output 'jsonpath={.status.readyReplicas}') == [1-9]* ]]
}

check_part() {
  check_node
  await "$JOIN_SECONDS" "CoreDNS" dns_is_up
}
