package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// MainPool is the name of a lone pool that was given none.
const MainPool = "main"

const namePattern = `^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$`

var validName = regexp.MustCompile(namePattern)

// CheckName reports whether name can name an environment or a pool. Such a name
// is safe in a path, as a shell word and in an ssh config.
func CheckName(name string) error {
	if err := badName(name); err != nil {
		return err
	}
	return nil
}

func badName(name string) *fault.Error {
	if validName.MatchString(name) {
		return nil
	}
	return fault.New(fault.Quote(name)+" is not a valid name",
		"use up to 63 letters, digits, _ . and -, starting with a letter or digit")
}

func nameOfFirstType(pools []Pool) string {
	for _, p := range pools {
		if len(p.InstanceTypes) > 0 {
			if name := strings.ReplaceAll(p.InstanceTypes[0], ".", "-"); validName.MatchString(name) {
				return name
			}
		}
	}
	return "env"
}

// NamePools names the pools that have no name: "main" if alone, else by position.
func NamePools(pools []Pool) {
	if len(pools) == 1 && pools[0].Name == "" {
		pools[0].Name = MainPool
	}
	for i := range pools {
		for n := i + 1; pools[i].Name == ""; n++ {
			name := "pool-" + strconv.Itoa(n)
			if !slices.ContainsFunc(pools, func(p Pool) bool { return strings.EqualFold(p.Name, name) }) {
				pools[i].Name = name
			}
		}
	}
}

// IsRegion reports whether a name has the form of a region's, such as us-west-2.
func IsRegion(name string) bool { return regionForm.pattern.MatchString(name) }
