package state

import (
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/placement"
)

func refusalsKey(account, region string) string { return account + "/" + region }

func (s *store) recentRefusals(tx *bbolt.Tx, key string) (refusals []placement.Refusal, err error) {
	if data := tx.Bucket(refusalsBucket).Get([]byte(key)); data != nil {
		if err := unmarshal(data, &refusals); err != nil {
			return nil, s.damaged(err)
		}
	}
	forgotten := func(r placement.Refusal) bool { return time.Since(r.At) > placement.RefusalMemory }
	return slices.DeleteFunc(refusals, forgotten), nil
}

func (s *store) Refusals(account, region string) (refusals []placement.Refusal, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		refusals, err = s.recentRefusals(tx, refusalsKey(account, region))
		return err
	})
	return refusals, err
}

func (s *store) AddRefusal(account, region string, refusal placement.Refusal) error {
	key := refusalsKey(account, region)
	return s.update(func(tx *bbolt.Tx) error {
		refusals, err := s.recentRefusals(tx, key)
		if err != nil {
			return err
		}
		repeated := func(r placement.Refusal) bool { return r.Slot == refusal.Slot && r.Spot == refusal.Spot }
		data, err := marshal(append(slices.DeleteFunc(refusals, repeated), refusal))
		if err != nil {
			return err
		}
		return tx.Bucket(refusalsBucket).Put([]byte(key), data)
	})
}
