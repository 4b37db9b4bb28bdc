package ec2sim

// disk is a volume as a launch asks for it.
type disk struct {
	Device    string
	GiB       int
	Type      string
	Encrypted bool
	Outlives  bool // stays when its instance terminates
}

type volume struct {
	meta
	disk
	Instance string
}

var volumeListing = listing[*volume]{
	idParam: "VolumeId",
	set:     "volumeSet",
	pages:   usualPages,
	fields: fields[*volume]{
		"volume-id":              idField[*volume],
		"status":                 stateField[*volume],
		"availability-zone":      zoneField[*volume],
		"attachment.instance-id": textField(func(v *volume) string { return v.Instance }),
	},
}

func (v *volume) view(*request) doc {
	var attachments []doc
	if v.Instance != "" {
		attachments = append(attachments, v.attachment().with(doc{"instanceId": v.Instance, "device": v.Device}))
	}
	return doc{
		"volumeId": v.ID, "status": v.State, "availabilityZone": v.Zone, "size": v.GiB, "volumeType": v.Type,
		"encrypted": v.Encrypted, "createTime": v.Created, "attachmentSet": attachments, "tagSet": v.Tags.view(),
	}
}

func (v *volume) attachment() doc {
	return doc{"volumeId": v.ID, "status": "attached", "attachTime": v.Created, "deleteOnTermination": !v.Outlives}
}

func (e *estate) volumesOf(instanceID string) []*volume {
	return where(e, func(v *volume) bool { return v.Instance == instanceID })
}

func deleteVolume(r *request) (doc, error) {
	v, err := findParam[*volume](r, "VolumeId")
	if err != nil {
		return nil, err
	}
	if v.Instance != "" {
		return nil, refuse("VolumeInUse", "Volume %s is currently attached to %s", v.ID, v.Instance)
	}
	r.remove(v)
	return done(), nil
}
