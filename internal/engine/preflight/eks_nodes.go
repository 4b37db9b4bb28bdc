package preflight

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/eks"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// chooseNodeImages gives each pool that names no image the one of EKS's that serves all its types.
func (p *preflight) chooseNodeImages() error {
	p.plan.EKS.Devices = map[string]cloud.Device{}
	variants := make([]cloud.Device, len(p.pools))
	for i, pool := range p.pools {
		var err error
		variants[i], err = p.noteDevices(pool)
		if err := cmp.Or(err, p.checkNodePool(pool)); err != nil {
			return fmt.Errorf("pool %s: %w", pool.Name, err)
		}
	}
	errs := make([]error, len(p.pools))
	wait.Each(p.pools, func(i int, pool *pool) {
		if pool.Image == "" {
			var image cloud.Image
			image, errs[i] = p.cloud.NodeImage(p.ctx, p.plan.Software.Kubernetes.Version, pool.Architecture,
				variants[i])
			pool.Image, pool.OS = image.ID, spec.AmazonLinux2023
		}
	})
	return cmp.Or(errs...)
}

// noteDevices returns the accelerator that the pool's image must have a driver for.
func (p *preflight) noteDevices(pool *pool) (needed cloud.Device, err error) {
	for _, name := range offeredTypes(p.plan.Choice.Pool(pool.Name)) {
		t, _ := p.catalogue.Type(name)
		device := deviceOf(t.Accelerator)
		switch {
		case device == "" && t.Accelerator.Present():
			p.warn("EKS's images have no driver for the %s %s of %s", t.Accelerator.Maker, t.Accelerator.Model, name)
		case device != "" && needed != "" && device != needed:
			return "", errors.New("no image serves both NVIDIA's GPUs and Neuron chips; give each a pool of its own")
		case device != "":
			needed, p.plan.EKS.Devices[name] = device, device
		}
		if err := checkBoot(spec.AmazonLinux2023, name); err != nil && pool.Image == "" {
			return "", fmt.Errorf("%w, and EKS's images are of that system; choose another type", err)
		}
	}
	return needed, nil
}

func deviceOf(accelerator placement.Accelerator) cloud.Device {
	switch {
	case accelerator.Maker == "NVIDIA":
		return cloud.NVIDIA
	case accelerator.Maker == "AWS" && accelerator.Kind == placement.Inference:
		return cloud.Neuron
	}
	return ""
}

func (p *preflight) checkNodePool(pool *pool) error {
	switch {
	case pool.Image == "" && !slices.Contains([]spec.OS{"", spec.AmazonLinux2023, spec.GPU}, pool.OS):
		return fmt.Errorf("a node of EKS boots EKS's own Amazon Linux 2023, not %s; leave os out, or name an image "+
			"that reads a NodeConfig", pool.OS)
	case pool.Private && p.borrowing == nil && p.env.Network.NAT == spec.NoNAT:
		return errors.New("a private node needs a way out to EC2 and ECR in order to join; set network.nat: single")
	case pool.Role == spec.ControlPlane:
		p.warn("EKS runs the control plane, so the machines of pool %s are workers like the rest", pool.Name)
	}
	return nil
}

// checkNodeData comes after the pools are frozen.
func (p *preflight) checkNodeData() error {
	if p.plan.EKS == nil {
		return nil
	}
	for _, pool := range p.pools {
		if err := eks.CheckUserData(&p.plan.Plan, pool.Name); err != nil {
			return fmt.Errorf("pool %s: %w", pool.Name, err)
		}
	}
	return nil
}
