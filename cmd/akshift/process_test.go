//go:build linux

package main

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/akshift/akshift/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell prepares a line of sh in dir, with $CLUSTER an example.
func shell(t *testing.T, dir, line string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	t.Helper()
	cmd, stderr = exec.CommandContext(t.Context(), "sh", "-c", line), new(bytes.Buffer)
	cmd.Dir, cmd.Stderr = dir, stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "CLUSTER=" + testenv.Repo(t, "examples/payments-prod.json")[0]}
	cmd.Env = append(cmd.Env, "GOCOVERDIR="+t.TempDir()) // Under go test -cover, the program warns without one.
	return cmd, stderr
}

// tree returns the content of each file below dir.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(testenv.Read(t, path))
		}
		return err
	}))
	return files
}

// A limit on the size of files makes a write fail in the middle, as a full disk does.
func TestAFailedWriteChangesNothing(t *testing.T) {
	for _, command := range []string{"adopt $CLUSTER --to terraform --dir . --force", "adopt $CLUSTER --to capz --dir . --force", "snapshot $CLUSTER --file payments_prod.tf --force"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "payments_prod.tf"), []byte("# mine\n"), 0o644))
		before := tree(t, dir)
		cmd, stderr := shell(t, dir, "ulimit -f 4; akshift "+command)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "cannot write") || !maps.Equal(tree(t, dir), before) {
			t.Errorf("%s: %v, with %d files left: %s", command, err, len(tree(t, dir)), stderr)
		}
	}
}

func TestAReadOnlyFolder(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o555))
	cmd, stderr := shell(t, dir, "akshift adopt $CLUSTER --to terraform --dir .")
	if os.Geteuid() == 0 {
		// As a user of a new namespace, root keeps its files and loses its privileges.
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: []syscall.SysProcIDMap{{ContainerID: 1, HostID: 0, Size: 1}}}
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("root may write anywhere, and cannot give that up here: %v", err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "permission denied") || len(tree(t, dir)) > 0 {
		t.Errorf("%v: %s", err, stderr)
	}
}

func TestAClosedPipeStopsNoWork(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer writer.Close()
	dir := t.TempDir()
	cmd, _ := shell(t, dir, "akshift adopt $CLUSTER --to terraform --dir . 2>&1")
	cmd.Stdout = writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || len(tree(t, dir)) != 3 {
		t.Errorf("%v, with %d files written", err, len(tree(t, dir)))
	}
	cmd, stderr := shell(t, dir, "akshift scan $CLUSTER")
	cmd.Stdout = writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || stderr.Len() > 0 {
		t.Errorf("%v: %s", err, stderr)
	}
}

func TestAFullOutputIsAnError(t *testing.T) {
	cmd, stderr := shell(t, t.TempDir(), "akshift snapshot $CLUSTER > /dev/full")
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("%v: %s", err, stderr)
	}
}

func TestNewFilesObeyTheUmask(t *testing.T) {
	dir := t.TempDir()
	cmd, _ := shell(t, dir, "umask 077; akshift snapshot $CLUSTER --file saved")
	must(t, cmd.Run())
	if info, err := os.Stat(filepath.Join(dir, "saved")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestTooMuchInputUnderAMemoryCap(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "huge"), nil, 0o644))
	must(t, os.Truncate(filepath.Join(dir, "huge"), 8<<30))
	for _, line := range []string{
		"akshift snapshot huge", "akshift verify $CLUSTER huge", "akshift verify --plan huge",
		"akshift snapshot - < /dev/zero", "yes -- '- 1' | head -c 50000000 | akshift verify $CLUSTER -",
	} {
		cmd, stderr := shell(t, dir, "ulimit -d 800000; "+line)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "over the limit") {
			t.Errorf("%s: %v: %.300s", line, err, stderr)
		}
	}
}

// slowTerraform saves a plan, and goes on until it reads a line from the pipe $ORDERS.
// It says what happens to it in the pipe $EVENTS. It blocks in wait, since a signal that comes
// just before a read blocks would run no trap until that returns.
const slowTerraform = `#!/bin/sh
[ "$1" = plan ] || exit 0
for arg; do case $arg in -out=*) echo credentials > "${arg#-out=}";; esac; done
trap 'echo interrupted > "$EVENTS"' INT
exec 3<> "$ORDERS"
read -r line <&3 &
echo saved > "$EVENTS"
while kill -0 $! 2>/dev/null; do wait $!; done
exit 1
`

func TestASignalLeavesNoPlanBehind(t *testing.T) {
	const hup, interrupt, term, quit = syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT
	for name, tc := range map[string]struct {
		before string
		// first, if any, must reach Terraform as an interrupt. The others follow while that shuts down.
		first syscall.Signal
		then  []syscall.Signal
		// impatient is set if akshift does not wait for Terraform.
		impatient bool
		end, says string
	}{
		"SIGTERM":            {first: term, end: "exit status 2", says: "interrupted"},
		"a hang-up":          {first: hup, end: "exit status 2", says: "interrupted"},
		"more hang-ups":      {first: hup, then: []syscall.Signal{hup, hup}, end: "exit status 2", says: "interrupted"},
		"the end of a login": {first: term, then: []syscall.Signal{hup}, end: "exit status 2", says: "interrupted"},
		"SIGTERM after it":   {first: hup, then: []syscall.Signal{term}, end: "exit status 2", says: "interrupted"},
		"nowhere to write":   {before: "exec >/dev/full 2>&1;", first: hup, then: []syscall.Signal{hup}, end: "exit status 2"},
		"under nohup":        {before: "trap '' HUP;", then: []syscall.Signal{hup}, end: "exit status 2", says: "plan failed"},
		"a second interrupt": {first: interrupt, then: []syscall.Signal{term}, impatient: true, end: "signal: terminated"},
		"SIGQUIT":            {then: []syscall.Signal{quit}, impatient: true, end: "exit status 2", says: "SIGQUIT"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, temp := t.TempDir(), t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "terraform"), []byte(slowTerraform), 0o700))
			pipe := func(name string) *os.File {
				must(t, syscall.Mkfifo(filepath.Join(dir, name), 0o600))
				file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR, 0)
				must(t, err)
				return file
			}
			events, orders := pipe("events"), pipe("orders")
			defer events.Close()
			defer orders.Close()
			letEnd := func() { _, _ = io.WriteString(orders, "end\n") }
			defer letEnd()
			lines := bufio.NewScanner(events)
			await := func(want string) {
				if lines.Scan(); lines.Text() != want {
					t.Fatalf("Terraform says %q, want %q", lines.Text(), want)
				}
			}

			cmd, stderr := shell(t, dir, tc.before+"exec akshift adopt $CLUSTER --to terraform --dir out --rehearse --terraform-bin ./terraform")
			cmd.Env = append(cmd.Env, "TMPDIR="+temp, "EVENTS="+events.Name(), "ORDERS="+orders.Name())
			must(t, cmd.Start())
			ended := make(chan struct{})
			go func() {
				_ = cmd.Wait() // Its state is checked below.
				events.Close()
				close(ended)
			}()
			await("saved")
			if plans, _ := filepath.Glob(filepath.Join(temp, "*", "plan")); len(plans) != 1 {
				t.Fatalf("the saved plans are %v", plans)
			}
			if tc.first != 0 {
				must(t, cmd.Process.Signal(tc.first))
				await("interrupted")
			}
			for _, sig := range tc.then {
				must(t, cmd.Process.Signal(sig))
			}
			if !tc.impatient {
				letEnd()
			}
			<-ended
			if got := cmd.ProcessState.String(); got != tc.end || !strings.Contains(stderr.String(), tc.says) {
				t.Errorf("it ended with %s, want %s and %q: %.500s", got, tc.end, tc.says, stderr)
			}
			if left, _ := filepath.Glob(filepath.Join(temp, "*", "*")); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}
