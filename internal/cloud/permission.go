package cloud

// Permission is an action that zonedeck may need, and the outcome of trying it without effect.
type Permission struct {
	Action   string
	Optional bool
	Purpose  string
	// Resource is the pattern of the ARNs that it is needed on. Empty means all.
	Resource  string
	Condition Condition
	Err       error // nil if allowed
}

// Condition narrows a permission. Its zero value does not.
type Condition struct {
	Operator, Key string
	Values        []string
}

// The actions that AWS checks on zonedeck's behalf, though it never calls them.
const (
	PassRole                = "iam:PassRole"
	CreateServiceLinkedRole = "iam:CreateServiceLinkedRole"
)

// Feature is a part of zonedeck whose rights are in the policy only on request, since they write to IAM.
type Feature string

// The features, behind ssh.via: ssm and kubernetes.provider: eks.
const (
	SessionManager Feature = "ssm"
	EKS            Feature = "eks"
)

// Features lists them all.
func Features() []Feature { return []Feature{SessionManager, EKS} }

// Needs selects a form of the policy. Its zero value is the usual one.
type Needs struct {
	Features []Feature
	// ExistingVPC leaves out the rights to make and delete the parts of a network.
	ExistingVPC bool
	// TaggedOnly limits deletes and changes to what bears TagID.
	TaggedOnly bool
}
