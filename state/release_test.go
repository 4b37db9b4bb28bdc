package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// shared is a store, and the first release's view of the same file.
type shared struct {
	*store
	t *testing.T
}

func newShared(t *testing.T) shared {
	s := New(t.TempDir()).(*store)
	must(t, s.create())
	return shared{s, t}
}

func (s shared) releasePuts(records ...*record.Record) {
	edit(s.t, func(tx *bbolt.Tx) (err error) {
		for _, r := range records {
			r.Version = 1
			err = errors.Join(err, write(tx, r, false))
		}
		return err
	})(s.path)
}

// releaseSees gives the ID and format of each record in the first release's bucket.
func (s shared) releaseSees(want string) {
	s.t.Helper()
	var seen []string
	edit(s.t, func(tx *bbolt.Tx) error {
		return tx.Bucket(environmentsBucket).ForEach(func(_, data []byte) error {
			var r record.Record
			err := json.Unmarshal(data, &r)
			seen = append(seen, fmt.Sprint(r.Name, ":", r.ID, ":", r.Version))
			return err
		})
	})(s.path)
	if got := strings.Join(seen, " "); got != want {
		s.t.Errorf("the first release sees %q, want %q", got, want)
	}
}

func (s shared) lists(live, past string) {
	s.t.Helper()
	listed, err := s.List()
	must(s.t, err)
	history, err := s.History(0)
	must(s.t, err)
	if describe(listed) != live || describe(history) != past {
		s.t.Errorf("live: %q, want %q; past: %q, want %q", describe(listed), live, describe(history), past)
	}
}

func (s shared) means(name, id string) {
	s.t.Helper()
	r, err := s.Get(name)
	if err != nil || r == nil && id != "" || r != nil && r.ID != id {
		s.t.Errorf("%s is %+v, %v; want the ID %q", name, r, err, id)
	}
}

func describe(records []record.Record) string {
	var words []string
	for _, r := range records {
		words = append(words, r.Name+":"+r.ID)
	}
	return strings.Join(words, " ")
}

func plain(name, id string) *record.Record {
	return &record.Record{Version: record.Version, Name: name, ID: id, Phase: record.Ready}
}

func borrowingLab(id string) *record.Record {
	r := plain("lab", id)
	r.Borrowed = []cloud.Borrowed{{Kind: cloud.VPC, ID: "vpc-1"}}
	return r
}

func ended(r *record.Record, second int) *record.Record {
	r.Phase, r.Ended = record.Deleted, time.Unix(int64(second), 0)
	return r
}

func TestARecordMovesWhenItsFormatChanges(t *testing.T) {
	s := newShared(t)
	for _, step := range []struct {
		record *record.Record
		seen   string
	}{{plain("lab", "a"), "lab:a:1"}, {borrowingLab("a"), ""}, {plain("lab", "a"), "lab:a:1"}} {
		must(t, s.Put(step.record))
		s.releaseSees(step.seen)
		s.lists("lab:a", "")
		if got, _ := s.Get("lab"); got.Version != step.record.Format() {
			t.Errorf("stamped %d, want %d", got.Version, step.record.Format())
		}
	}
}

func TestBothOwnersOfANameStayReachable(t *testing.T) {
	s := newShared(t)
	must(t, s.Put(borrowingLab("new")))
	s.releasePuts(plain("lab", "old"), plain("lab-2", "other"))
	s.lists("lab@new:new lab@old:old lab-2:other", "")
	_, err := s.Get("lab")
	for _, err := range []error{err, s.Delete("lab")} {
		if outcome.Of(err) != outcome.Usage || !says(err, "lab@new or lab@old") {
			t.Errorf("the bare name gives %v", err)
		}
	}
	s.means("lab@new", "new")
	s.means("lab@other", "")
	for name, want := range map[string]string{"lab@old": "lab@old", "lab-2@other": "lab-2"} {
		if got, _ := s.Get(name); got.Name != want {
			t.Errorf("%s is called %s, want %s", name, got.Name, want)
		}
	}

	must(t, s.Put(plain("lab@old", "old")))
	must(t, s.Put(plain("lab@new", "new"))) // of format 1 now, but its place there is taken
	s.releaseSees("lab:old:1 lab-2:other:1")
	must(t, s.Put(ended(plain("lab@old", "old"), 1)))
	s.lists("lab:new lab-2:other", "lab:old")
	s.means("lab", "new")
	s.means("lab@old", "old")
}

func TestOurRecordOutranksTheReleasesAdoption(t *testing.T) {
	s := newShared(t)
	must(t, s.Put(borrowingLab("a")))
	for _, adopted := range []*record.Record{plain("lab", "a"), ended(plain("lab", "a"), 1)} {
		s.releasePuts(adopted)
		if got, err := s.Get("lab"); err != nil || len(got.Borrowed) == 0 {
			t.Errorf("got %+v, %v", got, err)
		}
		s.lists("lab:a", "")
	}
}

func TestTheHistoryKeepsEveryRunOfAName(t *testing.T) {
	s := newShared(t)
	s.keeps = 3
	s.releasePuts(ended(plain("lab", "a"), 1))
	s.means("lab", "a")
	must(t, s.Put(plain("lab", "b")))
	s.lists("lab:b", "lab:a")

	last := ended(borrowingLab("b"), 2)
	last.Spent.Dollars, last.Plan.Spec.Region = 12.5, "eu-west-1"
	last.Removals = []record.Removal{{ID: "i-1"}}
	must(t, s.Put(last))
	must(t, s.Put(last))
	s.lists("", "lab:b lab:a")
	if got, _ := s.Get("lab"); got.ID != "b" || len(got.Removals) != 1 {
		t.Errorf("the name should give the last, with its receipt: %+v", got)
	}
	if got, _ := s.History(1); len(got) != 1 || got[0].Spent.Dollars != 12.5 || got[0].Plan.Spec.Region != "eu-west-1" {
		t.Errorf("the newest summary should have its cost and spec: %+v", got)
	}

	s.releasePuts(ended(plain("x", "d"), 4), ended(plain("y", "c"), 3))
	s.lists("", "x:d y:c lab:b")
	s.means("lab@a", "")
	must(t, s.Delete("y"))
	must(t, s.Put(plain("x", "d"))) // its remains were adopted
	s.lists("x:d", "lab:b")

	must(t, s.Put(plain("lab", "e")))
	must(t, s.Delete("lab"))
	s.means("lab", "") // what was forgotten may still run, so it must not pass for deleted
	s.means("lab@b", "b")
}

func TestAllThatTheReleaseLeftMovesToTheHistory(t *testing.T) {
	s, left := newShared(t), []*record.Record{plain("live", "a")}
	left[0].Plan.Pools = []record.Pool{{Tags: cloud.Tags{"phase": "deleted"}}}
	for i := range 510 {
		left = append(left, ended(plain(fmt.Sprint("lab", i), fmt.Sprint(i)), i))
	}
	s.releasePuts(left...)
	if past, err := s.History(0); err != nil || len(past) != 510 || past[0].ID != "509" {
		t.Errorf("got %d, %v", len(past), err)
	}
	s.releaseSees("live:a:1")
}

func TestAnUnreadableRecordCostsOnlyItself(t *testing.T) {
	const damaged, newer = "zonedeck forget bad", "upgrade zonedeck"
	for value, advice := range map[string]string{
		"{broken": damaged, "{}": damaged, `{"id": "b", "name": "other"}`: damaged, `{"version": 99, "id": 7}`: newer,
	} {
		for bucket, key := range map[string]string{string(environmentsBucket): "bad", string(laterBucket): "bad@b"} {
			s := newShared(t)
			must(t, s.Put(plain("good", "a")))
			edit(t, func(tx *bbolt.Tx) error {
				return tx.Bucket([]byte(bucket)).Put([]byte(key), []byte(value))
			})(s.path)
			_, getErr := s.Get("bad")
			putErr := s.Put(plain("bad", "b"))
			listed, listErr := s.List()
			for _, err := range []error{getErr, putErr, listErr} {
				left, _ := errors.AsType[*record.UnreadableError](err)
				named := func(u record.Unreadable) bool { return u.Name == "bad" }
				if left == nil || !slices.ContainsFunc(left.Records, named) || !says(err, advice) {
					t.Errorf("%s in %s gives %v; want its name and %q", value, bucket, err, advice)
				}
			}
			if describe(listed) != "good:a" {
				t.Errorf("beside %s, the list is %q", value, describe(listed))
			}
			forgetErr := s.Delete("bad")
			_, listErr = s.List()
			if kept := advice == newer; (forgetErr != nil) != kept || (listErr != nil) != kept {
				t.Errorf("forgetting %s gives %v, and then %v", value, forgetErr, listErr)
			}
		}
	}
}
