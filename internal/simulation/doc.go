// Package simulation holds a deterministic simulation of zonedeck's whole life
// cycle. It has only tests: the real engine and provider run against ec2sim on
// testing/synctest's clock, and a seed picks the environment, the faults, the
// crashes and what the user does next.
//
//	go test ./internal/simulation -run Seeds -seeds 10000 -timeout 2h
//	go test ./internal/simulation -run 'Seeds/^1234$' -first 1234 -seeds 1 -v
package simulation
