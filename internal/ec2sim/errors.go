package ec2sim

import (
	"cmp"
	"fmt"
	"net/http"
)

// apiError is a service's refusal.
type apiError struct {
	code    string
	message string
	status  int
}

func (e *apiError) Error() string { return e.code + ": " + e.message }

// statuses holds the codes that do not come with 400.
var statuses = map[string]int{
	"AuthFailure":                          http.StatusUnauthorized,
	"OptInRequired":                        http.StatusUnauthorized,
	"AccessDenied":                         http.StatusForbidden,
	"ExpiredToken":                         http.StatusForbidden,
	"InvalidClientTokenId":                 http.StatusForbidden,
	"UnauthorizedOperation":                http.StatusForbidden,
	"NoSuchEntity":                         http.StatusNotFound,
	"ResourceNotFoundException":            http.StatusNotFound,
	"ResourceInUseException":               http.StatusConflict,
	"ConflictException":                    http.StatusConflict,
	"DeleteConflict":                       http.StatusConflict,
	"EntityAlreadyExists":                  http.StatusConflict,
	"LimitExceeded":                        http.StatusConflict,
	"DryRunOperation":                      http.StatusPreconditionFailed,
	"InsufficientHostCapacity":             http.StatusInternalServerError,
	"InsufficientInstanceCapacity":         http.StatusInternalServerError,
	"InsufficientReservedInstanceCapacity": http.StatusInternalServerError,
	"InsufficientVolumeCapacity":           http.StatusInternalServerError,
	"InternalError":                        http.StatusInternalServerError,
	"RequestLimitExceeded":                 http.StatusServiceUnavailable,
	"ServiceUnavailable":                   http.StatusServiceUnavailable,
	"Unavailable":                          http.StatusServiceUnavailable,
}

func refuse(code, format string, args ...any) *apiError {
	return &apiError{code, fmt.Sprintf(format, args...), cmp.Or(statuses[code], http.StatusBadRequest)}
}

func injected(f Fault) error {
	e := refuse(cmp.Or(f.Code, "InternalError"), "The simulator was told to refuse this call.")
	e.message = cmp.Or(f.Message, e.message)
	e.status = cmp.Or(f.Status, e.status)
	return e
}

func missing(parameter string) error {
	return refuse("MissingParameter", "The request must contain the parameter %s", parameter)
}

func invalidValue(format string, args ...any) error {
	return refuse("InvalidParameterValue", format, args...)
}

func invalidCombination(format string, args ...any) error {
	return refuse("InvalidParameterCombination", format, args...)
}

func hasDependents(id string) error {
	return refuse("DependencyViolation", "The %s '%s' has dependencies and cannot be deleted.", kindOfID(id).name, id)
}

func differentNetworks(a, b string) error {
	return invalidValue("%s and %s belong to different networks", a, b)
}
