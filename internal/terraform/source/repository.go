package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/xslices"
)

// repository is an index of the files around a root module. Its paths are absolute, and it parses nothing.
type repository struct {
	*revision
	top string
	// folders are those with Terraform code, and units those of Terragrunt.
	folders           map[string]*folder
	units             []string
	varFiles, scripts []string
	// declaring holds each folder in or below which code declares a variable.
	declaring sets.Set[string]
}

// folder is what a look at the text of a module shows.
type folder struct {
	// uses holds the folders whose code it calls, or links to.
	uses    []string
	decodes bool
}

// gitRoot returns the top of the repository that holds a folder, or "".
func gitRoot(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// commonFolder returns the lowest folder, from dir upward, that holds some paths.
func commonFolder(dir string, paths ...string) string {
	for _, path := range paths {
		for !inside(dir, path) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var (
	generated    = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}
	scriptName   = regexp.MustCompile(`(?i)(\.(ya?ml|sh|ps1|groovy|mk|envrc)|makefile|jenkinsfile|justfile)$`)
	localSource  = regexp.MustCompile(`source"?\s*[=:]\s*"(\.[^"]*)"`)
	variableWord = regexp.MustCompile(`(?m)^\s*"?variable\b`)
)

// index lists the repository that holds a folder. Outside Git, that is the folder's parent, or what
// holds the other paths too, and only a few levels of it count.
func (r *revision) index(dir string, paths []string) *repository {
	dir = r.absolute(dir)
	repo := &repository{revision: r, top: gitRoot(dir), folders: map[string]*folder{}, declaring: sets.New[string]()}
	bounded := repo.top == ""
	if bounded {
		repo.top = commonFolder(filepath.Dir(dir), xslices.Map(paths, r.absolute)...)
	}
	depth := func(path string) int { return strings.Count(relative(repo.top, path), string(filepath.Separator)) }
	// What cannot be listed, the user cannot run either.
	_ = filepath.WalkDir(repo.top+string(filepath.Separator), func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case !entry.IsDir():
			repo.add(path, entry)
		case slices.Contains(generated, entry.Name()), bounded && depth(path) > depth(dir)+2:
			return fs.SkipDir
		case bounded && !inside(dir, path) && !inside(path, dir) && (repo.top == filepath.Dir(repo.top) || gitRoot(path) != ""):
			return fs.SkipDir
		}
		return nil
	})
	return repo
}

func (repo *repository) add(path string, entry fs.DirEntry) {
	switch dir := filepath.Dir(path); {
	case entry.Name() == unitFile:
		repo.units = append(repo.units, dir)
		repo.declare(dir)
	case isVarFile(path):
		repo.varFiles = append(repo.varFiles, path)
	case scriptName.MatchString(entry.Name()):
		repo.scripts = append(repo.scripts, path)
	case isCode(path):
		if repo.folders[dir] == nil {
			repo.folders[dir] = new(folder)
		}
		f := repo.folders[dir]
		src, _ := readFile(path)
		for _, match := range localSource.FindAllSubmatch(src, -1) {
			f.uses = append(f.uses, realPath(origin{source: string(match[1])}.folder(dir)))
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			f.uses = append(f.uses, filepath.Dir(realPath(path)))
		}
		f.decodes = f.decodes || strings.Contains(string(src), "decode(")
		if !repo.declaring.Has(dir) && variableWord.Match(src) {
			repo.declare(dir)
		}
	}
}

func (repo *repository) declare(dir string) {
	for ; !repo.declaring.Has(dir); dir = filepath.Dir(dir) {
		repo.declaring.Insert(dir)
	}
}

// serves reports whether a var file may be for the root module in dir: on the way up from the file, no other code comes first.
func (repo *repository) serves(file, dir string) bool {
	above := filepath.Dir(file)
	for !inside(above, dir) && !repo.declaring.Has(above) && above != filepath.Dir(above) {
		if above = filepath.Dir(above); above == dir {
			return true
		}
	}
	return above == dir || inside(above, dir) && (repo.folders[above] == nil || !isAutomatic(file))
}

func isAutomatic(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// roots returns the other root modules and units that may read the files of the one in dir. Any
// that decodes files may if data is set, and any at all that one of the var files serves.
func (repo *repository) roots(dir string, data bool, varFiles []string) []string {
	called, reaches := sets.New[string](), memo[string, bool]{}
	var reach func(string) bool
	reach = func(from string) bool {
		return reaches.get(from, func() bool {
			reaches[from] = false // The answer in a circle.
			f := repo.folders[from]
			return inside(realPath(dir), from) || f != nil && (data && f.decodes || slices.ContainsFunc(f.uses, reach))
		})
	}
	for path, f := range repo.folders {
		for _, used := range f.uses {
			// A folder that others call is still a root if it has values of its own.
			if used != path && len(repo.automaticVarFiles(used)) == 0 {
				called.Insert(used)
			}
		}
	}
	all := sets.New(repo.units...)
	for path := range repo.folders {
		if !called.Has(path) && (reach(path) || slices.ContainsFunc(varFiles, func(file string) bool { return repo.serves(file, path) })) {
			all.Insert(path)
		}
	}
	return sets.List(all.Delete(dir))
}

// pipelineSets reports whether a script or a pipeline in the repository gives a variable a value.
func (repo *repository) pipelineSets(name string) bool {
	setting := regexp.MustCompile(`TF_VAR_` + regexp.QuoteMeta(name) + `\b|-var[= ]+["']?` + regexp.QuoteMeta(name) + `=`)
	return slices.ContainsFunc(repo.scripts, func(path string) bool {
		src, _ := readFile(path)
		return strings.Contains(string(src), name) && setting.Match(src)
	})
}
