package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// NotFoundError says why no one resource stands for a cluster.
type NotFoundError struct {
	Reason string
	// Remedy is a sentence, or "" for the usual one.
	Remedy string
	// Several is set if the code has clusters, and this may be one of them.
	Several bool
	// Unread is set if the cluster may be in code that was not read.
	Unread bool
}

func (e *NotFoundError) Error() string { return e.Reason }

// missing says why none of the deployments makes the cluster.
func (c *Cluster) missing(candidates []*evaluation) error {
	asked := candidates[0]
	if from, source := asked.unitSource(); source != nil && len(asked.root.blocks) == 0 {
		absent := Absent{Address: "this Terragrunt unit's module", Source: from.String(), At: positionOf(source.Range), Local: !asked.root.foreign}
		files := xslices.Map(asked.unit.merged(), func(i include) hcl.Body { return i.body })
		return absent.notFound("terragrunt", networkInputs(files...))
	}
	if len(asked.root.files) == 0 && len(asked.root.blocks) == 0 {
		return &NotFoundError{Reason: "The folder has no Terraform files", Remedy: "Give the folder in which you run terraform plan.", Unread: true}
	}

	var clusters, unset []string
	var suspect *instance
	for _, e := range candidates {
		for in := range e.root.walkToClusters() {
			if in.isCluster() && !in.is(patchType) {
				clusters = append(clusters, fmt.Sprintf("%s (%s)", strings.TrimSpace(in.address()+" "+e.label), in.nameForUser()))
				unset = append(unset, lacking(in))
			}
			if in.block.kind == "module" && in.child() == nil && (suspect == nil || in.suspicion() > suspect.suspicion()) {
				suspect = in
			}
		}
	}
	const most = 6
	if len(clusters) > most {
		clusters = append(clusters[:most], fmt.Sprintf("and %d more", len(clusters)-most))
	}
	switch {
	case suspect != nil && (len(clusters) == 0 || suspect.suspicion() > 1):
		return suspect.absent().notFound("terraform", networkInputs(suspect.block.bodies...))
	case len(clusters) == 0 && len(asked.mayHoldClusters(asked.root.module)) > 0:
		return &NotFoundError{Reason: "With these variables, count or for_each creates no cluster", Remedy: passVariables, Several: true}
	case len(clusters) == 0:
		return c.elsewhere(asked)
	}
	err := &NotFoundError{Reason: "akshift did not find " + c.id.Short() + " among the clusters in the code: " + strings.Join(clusters, ", "), Several: true}
	if cmp.Or(unset...) != "" {
		err.Remedy = passVariables
	}
	return err
}

// elsewhere says where else than in a resource of its own the code may hold the cluster, or part of it.
func (c *Cluster) elsewhere(e *evaluation) error {
	none := "The code has no " + clusterType + ", and no " + azapiType + " for a cluster"
	for in := range e.root.walk() {
		owner := in.get(ownerAttributes[in.block.typ])
		if in.isChild() && (!owner.IsKnown() || c.id.Equal(c.resolved(text(owner)))) || in.block.kind == "resource" && strings.HasSuffix(in.block.typ, "_template_deployment") {
			return &NotFoundError{
				Reason: fmt.Sprintf("%s, but %s at %s may manage all or part of the cluster", none, in.address(), in.position()), Unread: true,
				Remedy: "Give the folder that declares the cluster itself. To release this resource, replace it with a removed block that has destroy = false.",
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(c.repo.folders)) {
		if c.repo.folders[dir].hasCluster && safefile.Within(dir, e.absolute(e.Dir)) && dir != e.absolute(e.Dir) && c.repo.calls[dir] == 0 {
			return &NotFoundError{Reason: none + ", but " + e.name(dir) + " has one", Remedy: "Give the folder in which you run terraform plan for this cluster.", Unread: true}
		}
	}
	return &NotFoundError{Reason: none}
}

const passVariables = "Pass the --var-file and --var that you plan with, and select the workspace."

func (e *evaluation) unitSource() (origin, *hcl.Attribute) {
	if e.unit == nil {
		return origin{}, nil
	}
	return e.unit.source()
}

func (in *instance) nameForUser() string {
	switch name := text(in.get("name")); {
	case name == "":
		return "its name is not known" + lacking(in)
	case in.group() != "":
		return in.group() + "/" + name
	default:
		return name
	}
}

// lacking names the variables or the file without which an instance's name is not known, as the end of a clause. It may be "".
func lacking(in *instance) string {
	if in.get("name").IsKnown() && !strings.Contains(in.address(), "[*]") {
		return ""
	}
	// Afresh, so that nothing else has been looked up.
	fresh := in.evaluate(in.deployment)
	if same := fresh.root.at(in.address()); same != nil {
		same.get("name")
	}
	switch unset := fresh.unset(); {
	case len(unset) > 0:
		return ", because there is no value for " + strings.Join(unset, " or ")
	case fresh.unreadable != "":
		return ", because " + fresh.unreadable
	}
	return ""
}

// suspicion says how likely it is that a module which is not at hand holds a cluster.
func (in *instance) suspicion() int {
	switch {
	case len(networkInputs(in.block.bodies...)) > 0:
		return 3
	case in.mayHideCluster() && clusterWord.MatchString(in.block.origin().source):
		return 2
	case in.mayHideCluster():
		return 1
	}
	return 0
}

func (in *instance) absent() Absent {
	from := in.block.origin()
	return Absent{Address: in.blockAddress(), Source: from.String(), At: in.position(), Local: !from.downloaded()}
}

func (a Absent) notFound(program string, inputs []string) error {
	err := &NotFoundError{Unread: true, Remedy: "Run `" + program + " init` in the folder, so that akshift can read which module inputs set the cluster's attributes."}
	state := "has not been downloaded"
	if a.Local {
		state, err.Remedy = "is missing", "Check out the repository's submodules, or correct the source."
	}
	err.Reason = fmt.Sprintf("The cluster may be in %s (%s), at %s, which %s", a.Address, a.Source, a.At, state)
	if len(inputs) > 0 {
		err.Reason += ". These inputs seem to set its network: " + strings.Join(inputs, ", ")
	}
	return err
}

var networkInput = lazyregexp.New(`(?i)network_?(plugin|policy|profile)|data_?plane|pod_?cidr|cilium|overlay|(^|_)cni`)

// networkInputs returns the name and place of each attribute or key that seems to be about a cluster's network.
func networkInputs(bodies ...hcl.Body) []string {
	found := map[hcl.Range]string{}
	for _, body := range bodies {
		native, ok := body.(*hclsyntax.Body)
		if !ok {
			continue
		}
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			switch node := node.(type) {
			case *hclsyntax.Attribute:
				found[node.NameRange] = node.Name
			case *hclsyntax.ObjectConsKeyExpr:
				found[node.Range()] = Constant(node)
			}
			return nil
		})
	}
	maps.DeleteFunc(found, func(_ hcl.Range, name string) bool { return !networkInput.MatchString(name) })
	places := slices.SortedFunc(maps.Keys(found), func(a, b hcl.Range) int {
		return cmp.Or(comparePositions(positionOf(a), positionOf(b)), a.Start.Byte-b.Start.Byte)
	})
	return xslices.Map(places, func(at hcl.Range) string { return found[at] + " at " + positionOf(at).String() })
}
