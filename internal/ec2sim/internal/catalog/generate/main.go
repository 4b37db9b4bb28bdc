// Generate writes the catalogue's snapshot from the EC2 replies that moto has recorded.
//
// Usage, from the root of the repository:
//
//	go run ./internal/ec2sim/internal/catalog/generate -moto DIR -date YYYY-MM-DD
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

var regions = []string{
	"ap-northeast-1", "ap-south-1", "ap-southeast-2", "ca-central-1", "eu-central-1", "eu-north-1",
	"eu-west-1", "eu-west-2", "us-east-1", "us-east-2", "us-west-1", "us-west-2",
}

func main() {
	moto := flag.String("moto", "", "the `folder` of the moto package, such as site-packages/moto")
	date := flag.String("date", "", "the `day` on which that version was packaged, as YYYY-MM-DD")
	out := flag.String("o", "internal/ec2sim/internal/catalog/snapshot.json.gz", "the `file` to write")
	flag.Parse()
	if _, err := time.Parse(time.DateOnly, *date); err != nil || *moto == "" {
		flag.Usage()
		os.Exit(2)
	}

	log.SetFlags(0)
	snapshot, err := readSnapshot(*moto)
	if err != nil {
		log.Fatal(err)
	}
	snapshot.Date = *date
	if err := write(*out, snapshot); err != nil {
		log.Fatal(err)
	}
	log.Printf("%s: %d types in %d regions", snapshot.Source, len(snapshot.Types), len(snapshot.Regions))
}

func readSnapshot(moto string) (*catalog.Snapshot, error) {
	version, err := readVersion(moto)
	if err != nil {
		return nil, err
	}
	resources := filepath.Join(moto, "ec2", "resources")
	var types map[string]*catalog.InstanceType
	if err := read(filepath.Join(resources, "instance_types.json.gz"), &types); err != nil {
		return nil, err
	}
	snapshot := &catalog.Snapshot{Source: "moto " + version}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		snapshot.Types = append(snapshot.Types, types[name])
	}
	for _, name := range regions {
		zones, err := readZones(snapshot, filepath.Join(resources, "instance_type_offerings"), name)
		if err != nil {
			return nil, err
		}
		snapshot.Regions = append(snapshot.Regions, &catalog.Region{Name: name, Zones: zones})
	}
	return snapshot, nil
}

func readVersion(moto string) (string, error) {
	source, err := os.ReadFile(filepath.Join(moto, "__init__.py"))
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`__version__ = "([^"]+)"`).FindSubmatch(source)
	if match == nil {
		return "", errors.New("moto does not state its version")
	}
	return string(match[1]), nil
}

// readZones pairs each zone name with the zone ID that has the same offerings.
// moto's own table of IDs comes from other accounts than its recordings, and
// contradicts them.
func readZones(snapshot *catalog.Snapshot, folder, region string) ([]*catalog.Zone, error) {
	byName, err := readOfferings(snapshot, filepath.Join(folder, "availability-zone", region+".json.gz"))
	if err != nil {
		return nil, err
	}
	byID, err := readOfferings(snapshot, filepath.Join(folder, "availability-zone-id", region+".json.gz"))
	if err != nil {
		return nil, err
	}
	var zones []*catalog.Zone
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		ids := slices.DeleteFunc(slices.Collect(maps.Keys(byID)), func(id string) bool {
			return !bytes.Equal(byID[id], byName[name])
		})
		if len(ids) != 1 {
			return nil, fmt.Errorf("%d zone IDs have the offerings of %s, want 1", len(ids), name)
		}
		zones = append(zones, &catalog.Zone{Name: name, ID: ids[0], Offered: byName[name]})
	}
	return zones, nil
}

func readOfferings(snapshot *catalog.Snapshot, path string) (map[string][]byte, error) {
	var rows []struct{ InstanceType, Location string }
	if err := read(path, &rows); err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for _, row := range rows {
		names[row.Location] = append(names[row.Location], row.InstanceType)
	}
	bitmaps := map[string][]byte{}
	for location, offered := range names {
		bitmaps[location] = snapshot.Bitmap(offered)
	}
	return bitmaps, nil
}

func read(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(r).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func write(path string, snapshot *catalog.Snapshot) error {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if err := errors.Join(json.NewEncoder(w).Encode(snapshot), w.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, b.Bytes(), 0o644)
}
