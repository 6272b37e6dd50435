package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
)

const (
	// savedPlanVersion rises only when an older release would misread the file.
	savedPlanVersion = 1
	// maxSavedPlan holds some 10,000 clusters.
	maxSavedPlan = 64 << 20
)

// SavedPlan is the file of --save-plan. It holds no time, no node count and no secret.
type SavedPlan struct {
	Version  int         `json:"akshiftPlan"`
	Clusters []Approval  `json:"clusters"`
	Gates    GateSummary `json:"gates"`
	// WaveTag and Waves order a fleet.
	WaveTag string   `json:"waveTag,omitempty"`
	Waves   []string `json:"waves,omitempty"`

	indexing sync.Once
	byKey    map[string]Approval
}

// NewSavedPlan returns the plan of some clusters.
func NewSavedPlan(gates Gates, clusters ...Approval) *SavedPlan {
	return &SavedPlan{Version: savedPlanVersion, Clusters: clusters, Gates: gates.Summary()}
}

// SavedPlan returns the plan to save, or nil if it is blocked.
func (r Result) SavedPlan(gates Gates) *SavedPlan {
	if r.Findings.Has(finding.Blocker) {
		return nil
	}
	return NewSavedPlan(gates, r.Consent.Approval)
}

// For returns the approval of a cluster, if there is one.
func (p *SavedPlan) For(id aks.ID) (Approval, bool) {
	p.indexing.Do(func() {
		p.byKey = map[string]Approval{}
		for _, a := range slices.Backward(p.Clusters) { // Of two for one cluster, the first counts.
			p.byKey[a.Cluster.Key()] = a
		}
	})
	a, listed := p.byKey[id.Key()]
	return a, listed
}

// LoadSavedPlan reads the file at path.
func LoadSavedPlan(path string) (*SavedPlan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: make a plan with --save-plan", err)
	}
	defer file.Close()
	data, err := safefile.ReadAll(file, maxSavedPlan)
	if err == nil {
		data, err = snapshot.UTF8(data)
	}
	var p SavedPlan
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	switch {
	case p.Version > savedPlanVersion:
		return nil, errNewerFormat(path, p.Version, savedPlanVersion)
	case err == nil:
		err = p.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a saved plan (%w): make one with --save-plan", path, err)
	}
	return &p, nil
}

func (p *SavedPlan) validate() error {
	if p.Version < 1 || len(p.Clusters) == 0 {
		return errors.New("it has no key akshiftPlan, or lists no cluster")
	}
	for _, a := range p.Clusters {
		pods, _ := netip.ParsePrefix(a.PodCIDR)
		if a.Cluster.Kind() != aks.KindCluster || a.To != Overlay && a.To != Cilium || a.PodCIDR != "" && !pods.IsValid() ||
			!slices.Contains([]aks.Engine{aks.NoEngine, aks.NPM, aks.Calico, aks.Cilium}, a.Engine) || a.Identity != "" && a.Identity.Kind() != aks.KindIdentity {
			return fmt.Errorf("the entry for %q is damaged", a.Cluster)
		}
	}
	return nil
}

// CheckSavedPlanPath returns an error if saving a plan at path would replace a file of another kind.
func CheckSavedPlanPath(path string) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	if _, err := LoadSavedPlan(path); err != nil {
		return fmt.Errorf("%s exists, and is not a saved plan that akshift may replace: give --save-plan another name", path)
	}
	return nil
}

// Save writes the plan.
func (p *SavedPlan) Save(path string) error { return saveJSON(path, p, 0o644) }
