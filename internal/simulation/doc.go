// Package simulation holds a deterministic simulation of zonedeck's whole life
// cycle. It has only tests: the real engine and provider run against ec2sim on
// testing/synctest's clock, and a seed picks the environment, the faults, the
// crashes and what the user does next.
//
// What zonedeck says or stores can add to what it is held to, but never excuses
// it. An excuse comes from the simulator's state, its log of calls, or what the
// user did, and is for one resource.
//
//	go test ./internal/simulation -run Seeds -seeds 10000 -timeout 1h
//	go test ./internal/simulation -run Seeds -first 1234 -seeds 1 -v
package simulation
