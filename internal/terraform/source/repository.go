package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// repository is an index of the files around a root module. Its paths are absolute, and it parses nothing.
type repository struct {
	*revision
	top string
	// folders are those with Terraform code, and units those of Terragrunt.
	folders                                  map[string]*folder
	units                                    []string
	varFiles, oddVarFiles, backends, scripts []string
	// declared holds the variables that code in or below each folder declares.
	declared map[string]sets.Set[string]
	// calls counts the blocks that call each folder, by a path or by the address of a repository.
	calls map[string]int
}

// folder is what a look at the text of a module shows.
type folder struct {
	// uses holds the folders whose code it calls, or links to.
	uses []string
	// decodes is set if it reads YAML or JSON, and hasCluster and hasPool if it declares one.
	decodes, hasCluster, hasPool bool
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
		for !safefile.Within(path, dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

var (
	generated    = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}
	localSource  = lazyregexp.New(`source"?\s*[=:]\s*"(\.[^"]*)"`)
	remoteSource = lazyregexp.New(`source"?\s*[=:]\s*"[^."][^"]*[^:/"]//([^?"]+)`)
	variableName = lazyregexp.New(`(?m)^\s*(?:variable\s+"?([\w-]+)|"variable")`)
)

// anyVariable is declared by code whose variables the index does not show: JSON, or a unit.
const anyVariable = ""

// index lists the repository that holds a folder. Outside Git, that is the folder's parent, or what
// holds the other paths too, and only a few levels of it count.
func (r *revision) index(dir string, paths []string) *repository {
	dir = r.absolute(dir)
	repo := &repository{revision: r, top: gitRoot(dir), folders: map[string]*folder{}, declared: map[string]sets.Set[string]{}, calls: map[string]int{}}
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
		case bounded && !safefile.Within(path, dir) && !safefile.Within(dir, path) && (repo.top == filepath.Dir(repo.top) || gitRoot(path) != ""):
			return fs.SkipDir
		}
		return nil
	})
	return repo
}

func (repo *repository) add(path string, entry fs.DirEntry) {
	dir, name := filepath.Dir(path), entry.Name()
	if !isCode(path) && backendName.MatchString(filepath.Base(dir)+"/"+name) && !sampleFile.MatchString(name) {
		repo.backends = append(repo.backends, path)
	}
	switch {
	case name == unitFile:
		repo.units = append(repo.units, dir)
		repo.declare(dir, anyVariable)
	case isVarFile(path):
		repo.varFiles = append(repo.varFiles, path)
	case oddVarFile.MatchString(name) && !sampleFile.MatchString(name):
		repo.oddVarFiles = append(repo.oddVarFiles, path)
	case scriptName.MatchString(name):
		repo.scripts = append(repo.scripts, path)
	case isCode(path):
		if repo.folders[dir] == nil {
			repo.folders[dir] = new(folder)
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			repo.folders[dir].uses = append(repo.folders[dir].uses, filepath.Dir(safefile.RealPath(path)))
		}
		src, _ := readFile(path)
		repo.addCode(dir, string(src))
	}
}

func (repo *repository) addCode(dir, code string) {
	f := repo.folders[dir]
	for _, match := range localSource.FindAllStringSubmatch(code, -1) {
		called := safefile.RealPath(origin{source: match[1]}.folder(dir))
		f.uses = append(f.uses, called)
		repo.calls[called]++
	}
	for _, match := range remoteSource.FindAllStringSubmatch(code, -1) {
		repo.calls[filepath.Join(repo.real(repo.top), match[1])]++
	}
	for _, match := range variableName.FindAllStringSubmatch(code, -1) {
		repo.declare(dir, match[1])
	}
	f.decodes = f.decodes || strings.Contains(code, "decode(")
	f.hasPool = f.hasPool || strings.Contains(code, `resource "`+poolType+`"`)
	f.hasCluster = f.hasCluster || strings.Contains(code, `resource "`+clusterType+`"`) || strings.Contains(code, string(aks.KindCluster)+"@")
}

func (repo *repository) declare(dir, variable string) {
	for ; !repo.declared[dir].Has(variable) && safefile.Within(dir, repo.top); dir = filepath.Dir(dir) {
		repo.declared[dir] = insert(repo.declared[dir], variable)
	}
}

// serves reports whether a file that sets some variables may be for the root module in dir: on the way
// up from the file, no other code that declares one of them comes first. With none, any variable counts.
func (repo *repository) serves(file string, variables []string, dir string) bool {
	above := filepath.Dir(file)
	if repo.folders[above] != nil && isAutomatic(file) {
		return above == dir
	}
	for ; !safefile.Within(dir, above); above = filepath.Dir(above) {
		declared := repo.declared[above]
		if declared.Has(anyVariable) || declared.HasAny(variables...) || variables == nil && declared.Len() > 0 || above == filepath.Dir(above) {
			return false
		}
	}
	return true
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
			return safefile.Within(from, safefile.RealPath(dir)) || f != nil && (data && f.decodes || slices.ContainsFunc(f.uses, reach))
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
		if !called.Has(path) && (reach(path) || slices.ContainsFunc(varFiles, func(file string) bool { return repo.serves(file, nil, path) })) {
			all.Insert(path)
		}
	}
	return sets.List(all.Delete(dir))
}
