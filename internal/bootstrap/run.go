package bootstrap

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/ui"
)

// Options says what to install, and how far to go.
type Options struct {
	Spec
	Cluster *aks.Cluster
	// Dir is the folder to write Terraform into, if any.
	Dir          string
	Force, Apply bool
	// CheckOnly follows the login of an installation that exists, and writes nothing.
	CheckOnly bool
	// Context is the kubeconfig context that the user named.
	Context   string
	Overrides finding.Overrides
	Pace      poll.Pace
}

// Deps is what an installation works with.
type Deps struct {
	// Azure is nil if the cluster was read from a file.
	Azure         *azure.Client
	Connect       func(context.Context, *aks.Cluster) (*kube.Client, error)
	FindTerraform func() (terraform.Program, error)
	// Getenv reads the environment that Terraform will get.
	Getenv   func(string) string
	StateDir statedir.Dir
	Progress ui.Progress
	// Present is shown each plan that Terraform is about to apply.
	Present func(terraform.Summary)
	// Confirm is shown the steps before the first write, and returns an error to prevent that.
	Confirm func(context.Context, Result) error
}

// Result is the JSON of bootstrap.
type Result struct {
	ID     aks.ID          `json:"cluster"`
	Steps  []Step          `json:"steps,omitempty"`
	Grants []Grant         `json:"grants,omitempty"`
	Links  []Link          `json:"links,omitempty"`
	Files  []safefile.Text `json:"files"`
	// Plan is what Terraform did, or would have.
	Plan *terraform.Summary `json:"plan,omitempty"`
	// Proven is set if the operator has acted in Azure.
	Proven bool `json:"proven"`
	finding.Collector
}

// job is the state of one [Run].
type job struct {
	Options
	Deps
	Result

	install *Install
	seen    Seen
	// inside is nil while the API server cannot be reached.
	inside  *kube.Client
	program terraform.Program
}

// Run installs the operator, as far as the options ask. A finding that stops it is in the result,
// and is no error.
func Run(ctx context.Context, opts Options, deps Deps) (Result, error) {
	j := &job{Options: opts, Deps: deps}
	j.Result = Result{ID: opts.Cluster.ID(), Files: safefile.Texts(), Collector: opts.Overrides.Collector()}
	procedure := j.run
	if opts.CheckOnly {
		procedure = j.check
	}
	err := procedure(ctx)
	return j.Result, finding.Failure(err)
}

func (j *job) check(ctx context.Context) error {
	inside, unreached := j.Connect(ctx, j.Cluster)
	links, found := New(j.Cluster, j.Spec).Check(ctx, j.Azure, inside, unreached)
	j.Links = links
	return j.Check(found, ctx.Err())
}

func (j *job) run(ctx context.Context) (err error) {
	if j.Apply {
		if j.program, err = j.FindTerraform(); err != nil {
			return err
		}
	}
	if err := j.survey(ctx); err != nil || j.Dir == "" {
		return err
	}
	j.keepFirstRelease()
	files := j.files()
	output, err := safefile.Prepare(j.Dir, files, j.Force)
	if err != nil {
		return err
	}
	if j.Apply {
		if err := j.Confirm(ctx, j.Result); err != nil {
			return err
		}
	}
	j.Files = safefile.Texts(files...)
	if err := output.Commit(j.Progress.Done); err != nil || !j.Apply {
		return err
	}
	return j.apply(ctx)
}

// survey looks at what exists, and checks what stands in the way. Only a cluster that is yet to be
// made can be installed on without having seen it all.
func (j *job) survey(ctx context.Context) error {
	unread := j.look(ctx)
	switch {
	case unread == nil:
	case j.install == nil, j.Apply && !j.New:
		return unread
	case !j.Apply:
		j.Note(finding.New(finding.InstallUnread, j.Cluster.Name(), "akshift could not check which components are already installed: %v.", unread))
	}
	j.Note(j.install.Findings()...)
	if !j.seen.Operator.Exists() {
		j.Note(finding.New(finding.OperatorBeforeCAPZ, j.Cluster.Name(), "Once ASO is installed, you cannot add CAPZ to this cluster, because CAPZ installs its own ASO."))
	}
	return j.Check(j.install.Obstacles(&j.seen), nil)
}

// look reads what exists, and decides what to install. It returns what it could not read.
func (j *job) look(ctx context.Context) error {
	j.seen = Seen{}
	if err := j.readNewCluster(ctx); err != nil {
		return err
	}
	inside := j.lookInside(ctx)
	spec := j.Spec
	spec.Namespace = cmp.Or(spec.Namespace, j.seen.Operator.Namespace())
	j.install = New(j.Cluster, spec)
	var outside error
	if j.Azure != nil {
		outside = j.seen.LookInAzure(ctx, j.Azure, j.install.Identity, j.install.Scopes())
		j.seen.Providers, _ = j.Azure.RegisteredProviders(ctx, j.ID.SubscriptionID()) // Their steps then say "unknown".
	}
	j.Steps, j.Grants = j.install.Steps(&j.seen), j.install.Grants
	return cmp.Or(outside, inside)
}

// readNewCluster reads a cluster that was to be made, if it exists by now.
func (j *job) readNewCluster(ctx context.Context) error {
	if !j.New || j.Azure == nil {
		return nil
	}
	live, err := j.Azure.Get(ctx, j.ID)
	if azure.Answered(err, http.StatusNotFound) {
		return nil
	}
	if err == nil {
		j.Cluster, j.seen.Created = &aks.Cluster{Resource: live.WithID(j.ID).Redacted()}, true
	}
	return err
}

func (j *job) lookInside(ctx context.Context) (err error) {
	if j.New && !j.seen.Created {
		j.seen.Kubernetes = true // It is known to be empty.
		return nil
	}
	if j.inside, err = j.Connect(ctx, j.Cluster); err != nil {
		return err
	}
	return j.seen.LookInside(ctx, j.inside, j.Namespace)
}

// keepFirstRelease goes on with the folder's code if that is, for the same options, what the first
// release wrote. Rewriting it would upgrade the Helm releases unasked.
func (j *job) keepFirstRelease() {
	first := *j.install
	first.firstRelease = true
	differs := func(f safefile.File) bool {
		data, err := os.ReadFile(filepath.Join(j.Dir, f.Name))
		return err != nil || !bytes.Equal(data, f.Data)
	}
	if !j.Force && !slices.ContainsFunc(first.Files(), differs) {
		j.install = &first
		j.Note(finding.New(finding.CodeOfEarlierRelease, j.Dir, "An earlier akshift wrote the Terraform code in this folder, and it is used unchanged."))
	}
}

// files returns the code, with what only a folder that lacks it should get.
func (j *job) files() []safefile.File {
	lacks := func(f safefile.File) bool {
		_, err := os.Stat(filepath.Join(j.Dir, f.Name))
		return err != nil
	}
	files := j.install.Files()
	// Only the state tells what an earlier run installed, and only --apply reads that.
	if lacks(files[0]) && j.seen.Kubernetes && !j.New {
		files = append(files, j.install.Found(&j.seen, terraform.State{})...)
	}
	if lacks(Ignore) {
		files = append(files, Ignore)
	}
	return files
}
