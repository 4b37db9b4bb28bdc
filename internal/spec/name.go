package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	namePattern = `^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$`
	mainPool    = "main"
)

var validName = regexp.MustCompile(namePattern)

// CheckName reports whether name can name an environment or a pool. Such a name
// is safe in a path, as a shell word and in an ssh config.
func CheckName(name string) error {
	if err := badName(name); err != nil {
		return err
	}
	return nil
}

func badName(name string) *Error {
	if validName.MatchString(name) {
		return nil
	}
	return &Error{Cause: quote(name) + " is not a valid name", Advice: "use up to 63 letters, digits, _ . and -, starting with a letter or digit"}
}

// nameOfFile returns the base name without its extension, if that is a valid name.
func nameOfFile(file string) string {
	base := filepath.Base(file)
	// A pipe such as /dev/fd/63 has no extension, and no name worth taking.
	if name := strings.TrimSuffix(base, filepath.Ext(base)); validName.MatchString(name) && !strings.HasPrefix(file, "/dev/") {
		return name
	}
	return ""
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

// namePools names the pools that have no name: "main" if alone, else by position.
func namePools(pools []Pool) {
	if len(pools) == 1 && pools[0].Name == "" {
		pools[0].Name = mainPool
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
