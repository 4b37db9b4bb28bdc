package fault

// A Fault is an Error, and the value that it concerns.
type Fault struct {
	At  Path
	Err *Error
}

// A Log lets work go on past a mistake, so that its steps need no error returns.
type Log struct{ Faults []Fault }

// Report notes err, unless it is nil.
func (l *Log) Report(at Path, err *Error) {
	if err != nil {
		l.Faults = append(l.Faults, Fault{at, err})
	}
}

// Fail notes a mistake in the value at a path.
func (l *Log) Fail(at Path, cause, advice string) { l.Report(at, New(cause, advice)) }
