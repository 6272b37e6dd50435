package migrate

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// vmSize matches a series, vCPUs, features, an accelerator and a version.
var vmSize = lazyregexp.New(`(?i)^Standard_([A-Z]+)(\d+)(?:-\d+)?([a-z]*)(?:_(\w+?))??(?:_(v\d))?$`)

// oldSizes holds the vCPUs of the D series up to v2, whose names do not give them.
var oldSizes = map[int]int{3: 4, 4: 8, 5: 16, 11: 2, 12: 4, 13: 8, 14: 16, 15: 20}

// oddFamilies holds the families that are not named as their sizes are.
var oddFamilies = map[string]string{"bms": "bs", "bls": "bs", "amv2": "av2", "mms": "ms", "mls": "ms", "mts": "ms", "ncast4v3": "ncasv3t4"}

// closedFamily matches the families for which Azure has granted no more quota since July 2026.
var closedFamily = lazyregexp.New(`^standard(av2|bs|ds?(v[23])?|es?v3|fs?|fsv2|gs?|ls(v2)?)family$`)

// machine reads the vCPUs and the quota family of a VM size from its name.
func machine(size string) (cpus int, family string) {
	m := vmSize.FindStringSubmatch(size)
	if m == nil {
		return 0, ""
	}
	cpus, _ = strconv.Atoi(m[2])
	if series := strings.ToUpper(m[1]); (series == "D" || series == "DS") && m[5] <= "v2" {
		cpus = cmp.Or(oldSizes[cpus], cpus)
	}
	family = strings.ToLower(m[1] + m[3] + m[4] + m[5])
	return cpus, "standard" + cmp.Or(oddFamilies[family], family) + "family"
}

// quotaKey evens out Azure's spellings, such as "Standard NCASv3_T4 Family".
func quotaKey(q aks.Quota) string { return strings.ToLower(separators.Replace(q.Name)) }

var separators = strings.NewReplacer(" ", "", "_", "")

func (i *inspection) quota() {
	const check, total = "vCPU quota", "cores"
	if !i.knows(aks.PartQuota, check) {
		return
	}
	// Beside the total, the list has each family in use, so a name that it lacks is a wrong guess.
	families := sets.New(xslices.Map(i.Quotas, quotaKey)...)
	misnamed := func(family string) bool { return len(i.Quotas) > 1 && !families.Has(family) }
	usage := "`az vm list-usage --subscription " + shell.Quote(i.ID().Subscription()) + " -l " + shell.Quote(i.Location()) + " -o table`"
	surge := map[string]int{}
	for _, pool := range i.pools {
		nodes, largest := pool.Surge(pool.Count()), map[string]int{}
		// Of a pool with several sizes, all the surge nodes may be of any one.
		for _, size := range pool.Sizes() {
			cpus, family := machine(size)
			largest[family], largest[total] = max(largest[family], cpus), max(largest[total], cpus)
			if nodes > 0 && misnamed(family) {
				i.skip("the "+check+" for "+size, "akshift could not derive the quota family from the name of a VM size.", "Compare the vCPUs of the surge nodes with the output of "+usage+".")
			}
		}
		for family, cpus := range largest {
			surge[family] += cpus * nodes
		}
	}
	for _, q := range i.Quotas {
		if need := surge[quotaKey(q)]; need > 0 && q.Used+need > q.Limit {
			remedy := "Request more quota, or lower maxSurge."
			if closedFamily.MatchString(quotaKey(q)) {
				remedy = "Azure grants no more quota for this series. Lower maxSurge, free some vCPUs of this series, or move the node pools to a newer series first."
			}
			i.add(i.about(finding.QuotaShort, "Surge nodes need about %d vCPUs of %s, and %d of %d are in use.", need, q.Name, q.Used, q.Limit).
				Fix("%s %s shows the limits.", remedy, usage))
		}
	}
}
