package terraform

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/twin"
)

// Rehearse plans the code against a twin of the cluster, and says what the plan
// would do. It can reach nothing real: it runs on a scratch copy of the
// generated files alone, with local state and without the user's credentials.
// Of the folder it uses only the azurerm release.
func (p Program) Rehearse(ctx context.Context, c *aks.Cluster, code *Code, folder Folder) (Summary, finding.List, error) {
	if err := canTrustTwin(); err != nil {
		return Summary{}, nil, err
	}
	scratch, err := safefile.TempDir("akshift-rehearsal-")
	if err != nil {
		return Summary{}, nil, err
	}
	defer os.RemoveAll(scratch)
	if err := safefile.WriteAll(scratch, code.standalone); err != nil {
		return Summary{}, nil, err
	}
	if err := p.initScratch(ctx, scratch, folder.Dir); err != nil {
		return Summary{}, nil, err
	}

	server, err := twin.Start(c)
	if err != nil {
		return Summary{}, nil, err
	}
	defer server.Close()
	plan, err := p.confinedTo(server, scratch).Plan(ctx, scratch)
	if err != nil {
		return Summary{}, nil, err
	}
	return plan.Summary(), plan.ImportFindings(), plan.Discard()
}

// canTrustTwin returns an error if the provider cannot be pointed at a twin on this system.
func canTrustTwin() error {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return errors.New("rehearsing Terraform needs Linux, the only system where the provider can be told to trust " +
			"a local certificate for one run: use WSL or a container")
	}
	return nil
}

// initScratch installs the providers that the user's own folder has locked, and
// from that folder if it has them. The folder may be "".
func (p Program) initScratch(ctx context.Context, scratch, dir string) error {
	var args []string
	if dir != "" {
		if err := copyFile(filepath.Join(dir, lockFile), filepath.Join(scratch, lockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		args = installedProviders(filepath.Join(dir, defaultDataDir))
	}
	return p.without(realWorld, harmless).Init(ctx, scratch, args...)
}

var (
	// realWorld lists, by prefix, the variables that hold credentials, or that
	// steer Terraform to other state, settings or providers.
	realWorld = []string{"ARM_", "AZURE", "TF_", "TOFU_", "ACTIONS_ID_TOKEN_", "SYSTEM_ACCESSTOKEN", "SYSTEM_OIDC", "IDENTITY_", "MSI_"}
	// harmless lists those among them that say where providers come from, or set
	// the code's own variables.
	harmless = []string{"TF_VAR_", "TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_", "TF_TOKEN_", "TF_REGISTRY_"}
	routing  = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "TF_TOKEN_"}
)

// confinedTo returns p with the twin as its Azure. Any request that is not for
// loopback goes to a proxy that does not exist.
func (p Program) confinedTo(server *twin.Server, scratch string) Program {
	const deadEnd = "http://127.0.0.1:0"
	p = p.without(realWorld, harmless).without(routing, nil)
	p.Env = slices.Concat(p.Env, server.Env(), []string{"AZURE_CONFIG_DIR=" + scratch, "HTTP_PROXY=" + deadEnd, "HTTPS_PROXY=" + deadEnd})
	return p
}
