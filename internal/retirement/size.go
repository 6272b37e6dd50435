package retirement

import (
	"slices"
	"strings"
)

// series is a retiring series of virtual machines.
type series struct {
	Notice
	// shapes are its sizes as [shapeOf] gives them, or whole.
	shapes []string
	// publicOnly is set if it stays in the sovereign clouds.
	publicOnly bool
}

func seriesEnds(name string, date Date, shapes string) series {
	return series{shapes: strings.Fields(shapes), Notice: Notice{
		Feature: name + " VMs", Date: date, Removal: date, Effect: "Azure deallocates the remaining nodes.",
		Source: "https://learn.microsoft.com/azure/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions",
	}}
}

func (s series) withNoMoreQuota() series {
	s.Effect += " Azure has granted no more quota for the series since July 2026, which can stop a surge or a scale-out."
	return s
}

func (s series) inThePublicCloud() series {
	s.publicOnly = true
	return s
}

var allSeries = []series{
	seriesEnds("NCv3", "2025-09-30", "ncs_v3 ncrs_v3"),
	seriesEnds("DCsv2", "2026-06-30", "dc_v2 dcs_v2"),
	seriesEnds("DCas_cc_v5 and ECas_cc_v5", "2026-09-01", "dcas_cc_v5 dcads_cc_v5 ecas_cc_v5 ecads_cc_v5"),
	seriesEnds("NVv3", "2026-09-30", "nvs_v3"),
	seriesEnds("NVv4", "2026-09-30", "nvas_v4"),
	seriesEnds("M192i v2", "2027-03-31", "m192is_v2 m192ids_v2 m192ims_v2 m192idms_v2"),
	seriesEnds("NP", "2027-05-31", "nps"),
	seriesEnds("HC", "2027-05-31", "hcrs"),
	seriesEnds("HBv2", "2027-05-31", "hbrs_v2"),
	seriesEnds("D and Ds", "2028-05-01", "d ds").withNoMoreQuota(),
	seriesEnds("Dv2 and Dsv2", "2028-05-01", "d_v2 ds_v2 di_v2 dsi_v2").withNoMoreQuota(),
	seriesEnds("Ls", "2028-05-01", "ls").withNoMoreQuota(),
	seriesEnds("Av2", "2028-11-15", "a_v2 am_v2").withNoMoreQuota(),
	seriesEnds("Bv1", "2028-11-15", "bs bms bls").withNoMoreQuota(),
	seriesEnds("F, Fs and Fsv2", "2028-11-15", "f fs fs_v2").withNoMoreQuota(),
	seriesEnds("G and Gs", "2028-11-15", "g gs").withNoMoreQuota(),
	seriesEnds("Lsv2", "2028-11-15", "ls_v2").withNoMoreQuota(),
	seriesEnds("DCsv3", "2029-10-31", "dcs_v3 dcds_v3"),
	seriesEnds("Dv3 and Dsv3", "2029-11-15", "d_v3 ds_v3").withNoMoreQuota().inThePublicCloud(),
	seriesEnds("Ev3 and Esv3", "2029-11-15", "e_v3 es_v3 ei_v3 eis_v3").withNoMoreQuota().inThePublicCloud(),
}

// shapeOf returns a size without its numbers of vCPUs: es_v3 for e8-4s_v3.
func shapeOf(size string) string {
	first, _, _ := strings.Cut(size, "_")
	letters := slices.DeleteFunc([]byte(first), func(c byte) bool { return c < 'a' })
	return string(letters) + size[len(first):]
}

func (a *assessment) checkSizes() {
	for _, pool := range a.pools {
		sizes := pool.Sizes()
		if len(sizes) == 0 {
			a.cannotTell("", "Node pool %s reports no VM size.", pool.Name())
		}
		for _, size := range sizes {
			size = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(size), "standard_"), "_promo")
			shape := shapeOf(size)
			at := slices.IndexFunc(allSeries, func(s series) bool { return slices.Contains(s.shapes, shape) || slices.Contains(s.shapes, size) })
			if at >= 0 && (!allSeries[at].publicOnly || a.Cloud() == "public") {
				a.use(&allSeries[at].Notice, pool.Name(), "", a.move(Resize, "Move off "+allSeries[at].Feature))
			}
		}
	}
}
