// Command cilium gives Cilium's own verdicts on flows, for the tests of package policy.
//
// It reads scenarios from standard input, one JSON object a line, and writes each back with its
// verdicts. It is a module of its own, since Cilium needs an older client-go than akshift.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
)

// scenario is a cluster's objects, and flows in it.
type scenario struct {
	// Objects are Namespaces, then Pods and policies.
	Objects []json.RawMessage `json:"objects"`
	Flows   []flow            `json:"flows"`
}

// flow has two ends: each a pod as namespace/name, "host", "remote-node", or an address outside the cluster.
type flow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Protocol string `json:"protocol"`
	Port     uint16 `json:"port"`
	Allowed  bool   `json:"allowed"`
}

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(r io.Reader, w io.Writer) error {
	if err := configure(); err != nil {
		return err
	}
	in, out := json.NewDecoder(r), json.NewEncoder(w)
	for n := 1; in.More(); n++ {
		var s scenario
		if err := in.Decode(&s); err != nil {
			return err
		}
		if err := judge(s); err != nil {
			return fmt.Errorf("scenario %d: %w", n, err)
		}
		if err := out.Encode(s); err != nil {
			return err
		}
	}
	return nil
}
