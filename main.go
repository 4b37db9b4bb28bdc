// Zonedeck shows where EC2 can run the machines that you need, builds them there, and takes everything away again.
package main

import "github.com/zonedeck/zonedeck/internal/program"

// version is stamped by the release build.
var version string

func main() { program.Main(version) }
