package aks_test

import (
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
)

func TestIndexFindsWhatFindDoes(t *testing.T) {
	for name, c := range testenv.Examples(t) {
		vnet := c.ID().GroupID().Child("providers", string(aks.KindVNet), "unread")
		ids := []aks.ID{vnet, vnet.Child("subnets", "alone")}
		for _, network := range c.All(aks.KindVNet) {
			ids = append(ids, network.ID().Child("subnets", "deleted"))
			for _, subnet := range network.Nested("subnets") {
				ids = append(ids, subnet.ID())
			}
		}
		for _, id := range ids[1:] {
			c.Related = append(c.Related, aks.Resource{}.WithID(id))
		}
		for _, r := range c.Related {
			ids = append(ids, aks.ID(strings.ToUpper(string(r.ID()))))
		}
		index := c.Index()
		for _, id := range ids {
			want, known := c.Find(id)
			if got, found := index.Find(id); found != known || !got.Doc.Equal(want.Doc) {
				t.Errorf("%s: for %s the index has %s, want %s", name, id, got.Doc, want.Doc)
			}
		}
	}
}
