package ec2sim

import (
	"cmp"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

func describeBlockPublicAccess(r *request) (doc, error) {
	return doc{"vpcBlockPublicAccessOptions": doc{
		"internetGatewayBlockMode": cmp.Or(r.conditions.BlockPublicAccess, "off"),
		"state":                    "update-complete",
		"managedBy":                "account",
		"exclusionsAllowed":        "allowed",
	}}, nil
}

func getAllowedImagesSettings(r *request) (doc, error) {
	owners := r.conditions.AllowedImageOwners
	if len(owners) == 0 {
		return doc{"state": "disabled", "managedBy": "account"}, nil
	}
	criteria := []doc{{"imageProviderSet": owners}}
	return doc{"state": "enabled", "managedBy": "account", "imageCriterionSet": criteria}, nil
}

// mayUse applies Allowed AMIs.
func (r *request) mayUse(image *catalog.Image) bool {
	owners := r.conditions.AllowedImageOwners
	return allows(owners, image.Owner) || allows(owners, image.OwnerAlias)
}
