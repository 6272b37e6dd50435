package azure

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

var shop = aks.ClusterID("s", "rg", "shop")

func linkTo(next string) twin.Fault {
	return twin.Fault{Status: 200, Body: fmt.Sprintf(`{"value": [], "nextLink": %q}`, next)}
}

// listError returns the cause of the error that a list gives under fault.
func listError(t *testing.T, server *twin.Server, fault twin.Fault) error {
	t.Helper()
	client := connect(t, configFor(t, server))
	server.Inject(fault)
	_, err := client.List(t.Context(), shop, aks.KindPool)
	return errors.Unwrap(err)
}

func TestTokenStaysWithItsHost(t *testing.T) {
	other := serve(t)
	for name, fault := range map[string]func(host string) twin.Fault{
		"another port": func(string) twin.Fault { return linkTo(other.URL() + "/next") },
		"another name": func(host string) twin.Fault {
			return linkTo("https://" + strings.Replace(host, "127.0.0.1", "localhost", 1))
		},
		"host as user name": func(host string) twin.Fault { return linkTo(strings.Replace(other.URL(), "//", "//"+host+"@", 1)) },
		"plain HTTP":        func(host string) twin.Fault { return linkTo("http://" + host + "/next") },
		"no scheme":         func(string) twin.Fault { return linkTo(strings.TrimPrefix(other.URL(), "https:")) },
		"redirect": func(string) twin.Fault {
			return twin.Fault{Status: 307, Header: http.Header{"Location": {other.URL()}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t) // Its config fails the test for a request to any other place.
			err := fmt.Sprint(listError(t, server, fault(strings.TrimPrefix(server.URL(), "https://"))))
			if !strings.HasPrefix(err, "refusing to follow a link") && !strings.Contains(err, "does not follow redirects") {
				t.Errorf("got %s, want a refusal", err)
			}
		})
	}
}

func TestBadLists(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"loop", `{"value": [], "nextLink": "https://HOST/again"}`, "the paged list never ends: its nextLink repeats, or there are too many pages"},
		{"no ID", `{"value": [{"name": "a"}]}`, "the response contains a resource with no valid ID"},
		{"not a list", `{"status": "blocked"}`, "the response is not a list"},
		{"not an array", `{"value": "blocked"}`, "the response is not a list"},
		{"sign-in page", `<html>`, "the response from HOST is not a JSON object. Check whether a proxy is intercepting the request"},
		{"empty, as some services say it", `{}`, "<nil>"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server := serve(t)
			withHost := strings.NewReplacer("HOST", strings.TrimPrefix(server.URL(), "https://")).Replace
			checkError(t, listError(t, server, twin.Fault{Status: 200, Body: withHost(tt.body)}), withHost(tt.want))
		})
	}
}

func TestErrorText(t *testing.T) {
	for _, tt := range []struct {
		status     int
		body, want string
	}{
		{403, `{"error": {"code": "AuthorizationFailed", "message": "No."}}`, "403 AuthorizationFailed: No. Ask for the Reader role on that scope"},
		{404, `{"code": "NotFound", "message": "Gone"}`, "404 NotFound: Gone. Check the name, the resource group and the subscription"},
		{502, `<html>`, "502 Bad Gateway. This is a server error in Azure: try again"},
		{400, `{"code": "Bad", "message": "See\n\u001bhttps://me:pw@host/op?s=signed now"}`, "400 Bad: See https://me:<redacted>@host/op now"},
	} {
		checkError(t, listError(t, serve(t), twin.Fault{Status: tt.status, Header: atOnce, Body: tt.body}), tt.want)
	}
}

func TestRecordedErrors(t *testing.T) {
	for _, path := range testenv.Shared(t, "corpus/other/errors/[45]*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			recorded := jsondoc.MustParse(string(testenv.Read(t, path))).Get("response")
			status, body := recorded.Get("status").Int(), recorded.Get("body")
			code := body.Get("code").Text() + body.Get("error.code").Text()

			err := listError(t, serve(t), twin.Fault{Status: status, Header: atOnce, Body: body.String()})
			got, ok := errors.AsType[*Error](err)
			if !ok || got.Status != status || got.Code != code || got.Message == "" || strings.Contains(got.Error(), "\n") {
				t.Errorf("got %q, want %d %s with its message on one line", err, status, code)
			}
		})
	}
}

func TestDebugHoldsNoSecret(t *testing.T) {
	server := serve(t, example(t, "erp-windows.json"))
	var log strings.Builder
	config := configFor(t, server)
	config.Debug = &log
	client := connect(t, config)
	server.Inject(linkTo(server.URL() + "/next?api-version=1&sig=hunter2"))
	_, err := client.List(t.Context(), shop, aks.KindPool)

	if lines, requests := strings.Count(log.String(), "\n"), len(server.Requests()); lines != requests {
		t.Errorf("%d lines for %d requests:\n%s", lines, requests, &log)
	}
	const anyToken = "eyJ"
	for _, secret := range []string{config.Getenv("ARM_CLIENT_SECRET"), anyToken, "hunter2"} {
		if shown := fmt.Sprint(&log, err); strings.Contains(shown, secret) {
			t.Errorf("%q is in:\n%s", secret, shown)
		}
	}
}

func TestResolve(t *testing.T) {
	server := serve(t)
	for _, id := range []aks.ID{shop, aks.ClusterID("s", "east", "api"), aks.ClusterID("s", "west", "api"), aks.ClusterID("other", "rg", "shop")} {
		server.Put(aks.Resource{}.WithID(id))
	}
	server.Behave(twin.Behaviour{PageSize: 1})
	const notACluster = " does not identify a cluster: give its name, its resource group and name as group/name, or a resource ID that ends in managedClusters/NAME"
	for _, tt := range []struct{ subscription, ref, want string }{
		{"s", "SHOP", string(shop)},
		{"s", "rg/shop", string(shop)},
		{"", strings.ToLower(string(shop)) + "/", string(shop)},
		{"s", "api", `2 clusters in subscription s are named "api": choose from east/api, west/api`},
		{"s", "shoq", `no cluster in subscription s is named "shoq": did you mean rg/shop?`},
		{"s", "billing", `subscription s has no cluster named "billing" that this login can read: check the name, or pass --subscription`},
		{"", "shop", `no subscription is selected to look up "shop" in: pass --subscription, set AZURE_SUBSCRIPTION_ID, or give the cluster's resource ID`},
		{"s", "", `""` + notACluster},
		{"s", "../shop", `"../shop"` + notACluster},
		{"s", string(shop.GroupID()), `"/subscriptions/s/resourceGroups/rg"` + notACluster},
	} {
		t.Run(tt.ref, func(t *testing.T) {
			config := configFor(t, server)
			config.Subscription, config.Getenv = tt.subscription, variables(append(server.Env(), "ARM_SUBSCRIPTION_ID=")...)
			id, err := connect(t, config).Resolve(t.Context(), tt.ref)
			if err != nil {
				checkError(t, err, tt.want)
			} else if string(id) != tt.want {
				t.Errorf("got %s, want %s", id, tt.want)
			}
		})
	}
}
