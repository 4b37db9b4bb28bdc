// Package e2e tests the whole program as a user runs it: as a process, with signals, a
// terminal and ssh, against a simulated account on loopback. It has only tests. Most are
// scripts in testdata/script; the rest run the examples and the manual's commands.
package e2e
