package record

// Version is the newest format that this program reads.
const Version = 2

// Format is the oldest format that holds all of the record.
func (r *Record) Format() int {
	if len(r.Borrowed) > 0 {
		return 2
	}
	return 1
}

// Upgrade fills in what an older zonedeck did not store, or has dropped. It is called on every record that is read.
func (r *Record) Upgrade() {}
