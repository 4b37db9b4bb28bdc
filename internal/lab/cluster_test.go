//go:build boot

package lab

import "testing"

// TestCluster builds a control plane and a private worker, and uses them from the host. It is by far the longest case.
func TestCluster(t *testing.T) {
	c := newComputer(t, slowClockGuest)
	c.run("zonedeck create -f cluster.yaml --yes --keep-on-failure")
	c.wantStatus("ready")
	c.run("mkdir .kube && zonedeck kubeconfig lab >.kube/config")

	c.step("both nodes are Ready", func(c *computer) {
		const columns = `:.metadata.name,:.status.conditions[?(@.type=="Ready")].status,:.metadata.labels.team`
		c.want("kubectl get nodes --no-headers -o 'custom-columns="+columns+"' | tr -s ' '",
			"control-1 True <none>\nworkers-1 True ml")
	})
	c.step("a pod reaches a service on the other node by its name", func(c *computer) {
		c.run("kubectl create --validate=false -f pods.yaml")
		c.run("kubectl wait --for jsonpath={.status.phase}=Succeeded --timeout 20m pod/client")
		c.want("kubectl logs client", "hello from server")
	})
	c.step("files and tunnels reach the private node", func(c *computer) {
		c.copyThereAndBack("lab/workers-1")
		c.useTunnel("workers-1")
	})
	c.deleteAll()
}
