package awsapi

const mendTheKey = "check that the key is enabled, and that its policy and yours give you permission to use it " +
	"(kms:CreateGrant, Decrypt, DescribeKey, GenerateDataKeyWithoutPlaintext and ReEncrypt*). " +
	"aws ec2 get-ebs-default-kms-key-id names the account's default."

// mendAndRetry are the refusals that only the user can get round.
var mendAndRetry = []verdict{{
	codes: words(`Client.InvalidKMSKey.InvalidState InvalidKMSKey.InvalidState InvalidKMSKey.Id
		CustomerKeyHasBeenRevoked`),
	advice: "A volume's KMS key cannot be used: " + mendTheKey,
}, {
	codes:  words("Client.InternalError"),
	advice: "The usual cause is a volume's KMS key that cannot be used: " + mendTheKey,
}, {
	codes: words("Server.InternalError"), advice: "The fault is AWS's own; try again.",
}, {
	codes:  words("Client.InstanceInitiatedShutdown"),
	advice: "The machine turned itself off; check the image and the user data.",
}, {
	codes:  words("Client.UserInitiatedShutdown"),
	advice: "Someone else ended it, perhaps a rule of the account; CloudTrail's event history says who.",
}, {
	codes: words(`InvalidAMIID.NotFound InvalidAMIID.Unavailable InvalidAMIID.Malformed
		InvalidSnapshot.NotFound Client.InvalidSnapshot.NotFound`),
	advice: "The image or a snapshot is gone, or the account's Allowed AMIs setting bars it; choose another image.",
}, {
	codes: words("InvalidParameterCombination"), text: saying("free tier"),
	advice: "AWS's Free plan does not allow it. Choose another image, or move to a paid plan in the Billing console.",
}, {
	codes: words("InvalidParameterValue InvalidIamInstanceProfileArn.Malformed"), text: saying("instance ?profile"),
	advice: "Check the pool's instanceProfile: it must exist and hold a role. A new one takes a minute to reach EC2.",
}, {
	codes:  words(`InvalidBlockDeviceMapping BootForVolumeTypeUnsupported UnknownVolumeType InvalidDevice.InUse`),
	advice: "Check the pool's rootVolumeGiB, and the launch template's volumes.",
}, {
	codes: words(`InvalidLaunchTemplateId.NotFound InvalidLaunchTemplateId.Malformed
		InvalidLaunchTemplateId.VersionNotFound InvalidLaunchTemplateName.NotFoundException`),
	advice: "Check the launch template's name, version and region.",
}, {
	codes: words(`InvalidCapacityReservationId.NotFound InvalidCapacityReservationId.Malformed
		InvalidCapacityReservationIdNotFoundException InvalidCapacityReservationIdMalformedException`),
	advice: "Check that the pool's capacityReservation is still active in this region.",
}, {
	codes:  words("InvalidPlacementGroup.Unknown UnavailableHostRequirements IncompatibleHostRequirements"),
	advice: "Check the launch template's placement group, tenancy and host.",
}, {
	codes: words("ResourceCountExceeded"), advice: "One launch cannot have so many machines; split the pool in two.",
}, {
	codes: words("InvalidUserData.Malformed"), advice: "Check the pool's userData, which may be 16 KB at most.",
}, {
	codes:  words("InvalidKey.Format InvalidKeyPair.Format"),
	advice: "EC2 imports only RSA and ED25519 keys. Name such a key, or none, and zonedeck makes one.",
}, {
	codes: words("InvalidVpc.Range InvalidSubnet.Range"), advice: "Give network.cidr a private range from /16 to /28.",
}, {
	codes: words("TagLimitExceeded"), advice: "A resource takes 50 tags, zonedeck's own among them; give fewer.",
}, {
	codes:  words("TagPolicyViolation"),
	advice: "Your organisation's tag policy fixes this tag's values and letter case; change it under tags.",
}, {
	codes: words("InsufficientAddressCapacity"), advice: "AWS is short of addresses here; try again later.",
}, {
	codes: words("IncorrectInstanceState"), advice: "Wait until the machine has started or stopped, and try again.",
}, {
	codes: words("UnsupportedOperation"), actions: words("ec2:StopInstances ec2:StartInstances"),
	advice: "Such a machine cannot be stopped and started, only deleted.",
}, {
	codes: words("OperationNotPermitted"), actions: words("ec2:TerminateInstances ec2:StopInstances"),
	advice: "Someone has protected the machine. Lift that with aws ec2 modify-instance-attribute and " +
		"--no-disable-api-termination or --no-disable-api-stop, and try again.",
}, {
	codes:  words("InvalidAddress.Locked"),
	advice: "Remove the address's reverse DNS record, or ask AWS Support to unlock it.",
}, {
	codes:   words("InvalidParameter InvalidParameterValue InvalidParameterCombination"),
	actions: words("ec2:RunInstances"),
	advice:  "Change what the message names, in the pool or its launch template.",
}}
