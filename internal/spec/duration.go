package spec

import "time"

// Duration is a time.Duration that is written as text, such as "8h".
type Duration time.Duration
