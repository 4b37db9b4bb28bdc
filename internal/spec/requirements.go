package spec

// Range bounds a value, inclusively. A nil end is open; zero is a bound like any other.
type Range[N int | float64] struct {
	Min *N `json:"min,omitempty"`
	Max *N `json:"max,omitempty"`
}

// Holds reports whether v is inside the range. A nil range holds everything.
func (r *Range[N]) Holds(v N) bool {
	return r == nil || (r.Min == nil || v >= *r.Min) && (r.Max == nil || v <= *r.Max)
}

// Inclusion says whether types with some trait may, must or must not match.
type Inclusion string

// The inclusions.
const (
	Included Inclusion = "included"
	Excluded Inclusion = "excluded"
	Required Inclusion = "required"
)

// Requirements is EC2's InstanceRequirements. The JSON names equal the SDK's
// field names but for letter case, which is how the provider converts them.
type Requirements struct {
	VCPUCount                  *Range[int]         `json:"vCpuCount,omitempty"`
	MemoryMiB                  *Range[int]         `json:"memoryMiB,omitempty"`
	MemoryGiBPerVCPU           *Range[float64]     `json:"memoryGiBPerVCpu,omitempty"`
	CPUManufacturers           []string            `json:"cpuManufacturers,omitempty"`
	InstanceGenerations        []string            `json:"instanceGenerations,omitempty"`
	AllowedInstanceTypes       []string            `json:"allowedInstanceTypes,omitempty"`
	ExcludedInstanceTypes      []string            `json:"excludedInstanceTypes,omitempty"`
	BareMetal                  Inclusion           `json:"bareMetal,omitempty"`
	BurstablePerformance       Inclusion           `json:"burstablePerformance,omitempty"`
	AcceleratorCount           *Range[int]         `json:"acceleratorCount,omitempty"`
	AcceleratorTypes           []string            `json:"acceleratorTypes,omitempty"`
	AcceleratorManufacturers   []string            `json:"acceleratorManufacturers,omitempty"`
	AcceleratorNames           []string            `json:"acceleratorNames,omitempty"`
	AcceleratorTotalMemoryMiB  *Range[int]         `json:"acceleratorTotalMemoryMiB,omitempty"`
	LocalStorage               Inclusion           `json:"localStorage,omitempty"`
	LocalStorageTypes          []string            `json:"localStorageTypes,omitempty"`
	TotalLocalStorageGB        *Range[float64]     `json:"totalLocalStorageGB,omitempty"`
	BaselineEBSBandwidthMbps   *Range[int]         `json:"baselineEbsBandwidthMbps,omitempty"`
	NetworkBandwidthGbps       *Range[float64]     `json:"networkBandwidthGbps,omitempty"`
	NetworkInterfaceCount      *Range[int]         `json:"networkInterfaceCount,omitempty"`
	RequireEncryptionInTransit bool                `json:"requireEncryptionInTransit,omitempty"`
	RequireHibernateSupport    bool                `json:"requireHibernateSupport,omitempty"`
	BaselinePerformanceFactors *PerformanceFactors `json:"baselinePerformanceFactors,omitempty"`

	OnDemandMaxPricePercentageOverLowestPrice      *int `json:"onDemandMaxPricePercentageOverLowestPrice,omitempty"`
	SpotMaxPricePercentageOverLowestPrice          *int `json:"spotMaxPricePercentageOverLowestPrice,omitempty"`
	MaxSpotPriceAsPercentageOfOptimalOnDemandPrice *int `json:"maxSpotPriceAsPercentageOfOptimalOnDemandPrice,omitempty"` //nolint:lll // AWS's name
}

// PerformanceFactors asks for types at least as fast as a reference.
type PerformanceFactors struct {
	CPU CPUFactor `json:"cpu"`
}

// CPUFactor names the families whose processors are the baseline.
type CPUFactor struct {
	References []FamilyReference `json:"references"`
}

// FamilyReference names an instance family, such as c6i.
type FamilyReference struct {
	InstanceFamily string `json:"instanceFamily"`
}
