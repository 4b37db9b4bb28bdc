package spec

// Format is a kind of file.
type Format string

// The formats.
const (
	Zonedeck Format = "zonedeck"
	Holodeck Format = "holodeck"
	Eksctl   Format = "eksctl"
)

// File is a checked Environment, and where it came from.
type File struct {
	Environment Environment
	Format      Format
	Path        string   // as given: "-" for standard input, empty for flags alone
	Warnings    []string // what the file asks for that is not applied
	// Withheld says that the file asks for more, which only --provision would do.
	Withheld bool
	// NoDefaults declines the account's defaults, NewKey only their key, and NoTTL their ttl.
	NoDefaults, NewKey, NoTTL bool
	Source                    []byte // as it was read, so that an export can change the zones alone
}
