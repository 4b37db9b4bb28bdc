package awsapi

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

func TestAClosedEndpointIsOpenToNoRange(t *testing.T) {
	listed := []string{"0.0.0.0/0"}
	for public, want := range map[bool][]string{true: listed, false: nil} {
		network := &types.VpcConfigResponse{EndpointPublicAccess: public, PublicAccessCidrs: listed}
		got := clusterResource(types.Cluster{ResourcesVpcConfig: network}).ControlPlane.Ranges
		if !slices.Equal(got, want) {
			t.Errorf("with public access %t: got %v, want %v", public, got, want)
		}
	}
}
