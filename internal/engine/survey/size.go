package survey

import (
	"slices"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// followSize drops the machines that a scale on another computer has removed, which would otherwise count as lost.
func followSize(rec *record.Record, found []cloud.Resource) {
	anchor := slices.IndexFunc(found, func(res cloud.Resource) bool { return res.Kind == rec.Anchor() })
	// Just after this record has grown, a read may still show the size before that.
	if anchor < 0 || rec.Phase != record.Ready || time.Since(rec.Newest()) < wait.Settling {
		return
	}
	for _, pool := range rec.PoolNames() {
		size, err := strconv.Atoi(found[anchor].Tags[cloud.TagSize+pool])
		if err != nil {
			continue
		}
		for _, node := range slices.Backward(rec.NodesOf(pool)) {
			if has := len(rec.NodesOf(pool)); has > size && node.State.Ending() {
				rec.DropNodes([]string{node.ID})
				rec.Want(pool, has-1)
			}
		}
	}
}
