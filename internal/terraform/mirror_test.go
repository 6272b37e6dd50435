package terraform

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/akshift/akshift/internal/testenv"
)

func TestMirrorFollowsLinksAndNeverWritesThroughThem(t *testing.T) {
	repo := t.TempDir()
	at := func(name string) string { return filepath.Join(repo, name) }
	for _, name := range []string{"common/vars.tf", "dev/main.tf", "dev/.terraform/providers/big", ".git/config"} {
		if err := writeFile(at(name), []byte("old")); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../common/vars.tf", at("dev/vars.tf")), os.Symlink("..", at("dev/loop")), os.Symlink("gone", at("dev/dangling")), os.Symlink("self", at("dev/self"))); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	m, err := newMirror()
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(m.root)
	if err := errors.Join(m.add(t.Context(), repo), m.write(at("dev/vars.tf"), []byte("new")), m.write(at("dev/added.tf"), []byte("new"))); err != nil {
		t.Fatal(err)
	}

	got := map[string]string{}
	err = fs.WalkDir(os.DirFS(m.path(repo)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name] = entry.Type().String()[:1] + string(testenv.Read(t, filepath.Join(m.path(repo), name)))
		}
		return err
	})
	want := map[string]string{"common/vars.tf": "-new", "dev/vars.tf": "-new", "dev/added.tf": "-new", "dev/main.tf": "-old"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("the mirror holds %v (%v), want %v", got, err, want)
	}
	if string(testenv.Read(t, at("common/vars.tf"))) != "old" || exists(at("dev/added.tf")) {
		t.Error("the original has changed")
	}
}
