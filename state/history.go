package state

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/record"
)

// historyLimit is how many deleted environments are kept. Past it, the oldest go.
const historyLimit = 10_000

// history is the deleted environments, for the length of one transaction.
// In a database that only the first release has written to, its buckets are nil.
type history struct {
	tx                      *bbolt.Tx
	whole, timeline, latest *bbolt.Bucket
	keeps                   int
	packer                  *gzip.Writer // reused, as a new one takes a megabyte
}

func (s *store) history(tx *bbolt.Tx) *history {
	return &history{tx: tx, keeps: s.keeps,
		whole: tx.Bucket(historyBucket), timeline: tx.Bucket(timelineBucket), latest: tx.Bucket(latestBucket)}
}

// timelineKey sorts by the time of deletion, and ends in NAME@ID.
func timelineKey(r *record.Record) []byte {
	return []byte(r.Ended.UTC().Format("2006-01-02T15:04:05.000000000 ") + r.Name + record.IDMark + r.ID)
}

func splitTimelineKey(key []byte) (name, id string) {
	_, fullName, _ := strings.Cut(string(key), " ")
	name, id, _ = strings.Cut(fullName, record.IDMark)
	return name, id
}

// add stores a deleted record.
func (h *history) add(r *record.Record) error {
	if err := h.insert(r); err != nil {
		return err
	}
	return h.trim()
}

// takeIn moves here the deleted records that the first release has left among the live ones.
func (h *history) takeIn(entries ...entry) error {
	for _, e := range entries {
		if err := e.remove(h.tx); err != nil {
			return err
		}
		// If it adopted one of ours, it deleted only the kinds that it knows, and our record must finish the work.
		if h.tx.Bucket(laterBucket).Get([]byte(e.fullName())) != nil {
			continue
		}
		if err := h.insert(e.record); err != nil {
			return err
		}
	}
	return h.trim()
}

func (h *history) insert(r *record.Record) error {
	if err := h.remove(h.keyOf(r.ID)); err != nil {
		return err
	}
	key := timelineKey(r)
	packed, err := h.pack(key, r)
	if err != nil {
		return err
	}
	summary, err := marshal(r.Summary())
	if err != nil {
		return err
	}
	if bytes.Compare(key, h.latest.Get([]byte(r.Name))) > 0 {
		err = h.latest.Put([]byte(r.Name), key)
	}
	counted := h.timeline.SetSequence(h.timeline.Sequence() + 1)
	return errors.Join(err, counted, h.whole.Put([]byte(r.ID), packed), h.timeline.Put(key, summary))
}

// pack gives the timeline's key on one line, and then the record, compressed.
func (h *history) pack(key []byte, r *record.Record) ([]byte, error) {
	packed := bytes.NewBufferString(string(key) + "\n")
	if h.packer == nil {
		h.packer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // it fails only for an unknown level
	}
	h.packer.Reset(packed)
	data, err := marshal(r)
	if err != nil {
		return nil, err
	}
	_, err = h.packer.Write(data)
	err = errors.Join(err, h.packer.Close())
	return packed.Bytes(), err
}

func (h *history) stored(id string) (key, packed []byte) {
	key, packed, _ = bytes.Cut(h.whole.Get([]byte(id)), []byte("\n"))
	return key, packed
}

func (h *history) keyOf(id string) []byte {
	key, _ := h.stored(id)
	return slices.Clone(key)
}

// keyFor returns the timeline's key for NAME or NAME@ID, or nil.
func (h *history) keyFor(name string) []byte {
	if h.latest == nil {
		return nil
	}
	bare, id, qualified := strings.Cut(name, record.IDMark)
	if !qualified {
		return slices.Clone(h.latest.Get([]byte(name)))
	}
	key := h.keyOf(id)
	if recorded, _ := splitTimelineKey(key); recorded != bare {
		return nil
	}
	return key
}

// find returns a whole record, or nil. One that cannot be read counts as none: it must not keep its name taken.
func (h *history) find(name string) *record.Record {
	key := h.keyFor(name)
	if key == nil {
		return nil
	}
	_, id := splitTimelineKey(key)
	_, packed := h.stored(id)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(unpacker)
	if err != nil {
		return nil
	}
	r, _ := decode(name, data)
	return r
}

func (h *history) newest(limit int) (summaries []raw) {
	if h.timeline == nil {
		return nil
	}
	cursor := h.timeline.Cursor()
	for key, data := cursor.Last(); key != nil && (limit <= 0 || len(summaries) < limit); key, data = cursor.Prev() {
		summaries = append(summaries, raw{key: slices.Clone(key), data: slices.Clone(data)})
	}
	return summaries
}

func readSummary(summary raw) entry {
	name, id := splitTimelineKey(summary.key)
	r, fault := decode(name+record.IDMark+id, summary.data)
	return entry{name: name, id: id, record: r, fault: fault}
}

// supersede makes way for a live environment, which may be a deleted one whose remains were adopted.
func (h *history) supersede(name, id string) error {
	return errors.Join(h.remove(h.keyOf(id)), h.latest.Delete([]byte(name)))
}

func (h *history) forget(name string) error { return h.remove(h.keyFor(name)) }

func (h *history) remove(key []byte) error {
	if len(key) == 0 {
		return nil
	}
	name, id := splitTimelineKey(key)
	var err error
	if bytes.Equal(key, h.latest.Get([]byte(name))) {
		err = h.latest.Delete([]byte(name))
	}
	counted := h.timeline.SetSequence(max(h.timeline.Sequence(), 1) - 1)
	return errors.Join(err, counted, h.whole.Delete([]byte(id)), h.timeline.Delete(key))
}

// trim drops the oldest. The timeline's sequence is its length, which spares a walk over all of it.
func (h *history) trim() error {
	for h.timeline.Sequence() > uint64(h.keeps) {
		oldest, _ := h.timeline.Cursor().First()
		if oldest == nil {
			return h.timeline.SetSequence(0)
		}
		if err := h.remove(slices.Clone(oldest)); err != nil {
			return err
		}
	}
	return nil
}
