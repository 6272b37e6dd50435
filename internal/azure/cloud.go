package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// cloud is where to log in and where to send requests.
type cloud struct {
	endpoint  *url.URL // ARM, and the only host that gets a token
	authority string
	audience  string
	// custom is set for a cloud that Microsoft's login service cannot vouch for.
	custom bool
}

func (c cloud) scopes() []string { return []string{c.audience + "/.default"} }

// knownClouds lists each cloud under the names that azurerm, the Azure CLI and
// the SDKs give it, in lower case, and under its login hosts.
var knownClouds = []struct {
	arm, login, audience string
	names                []string
}{
	{
		"management.azure.com", "login.microsoftonline.com", "management.core.windows.net",
		[]string{"public", "global", "azurecloud", "azurepubliccloud"},
	},
	{
		"management.usgovcloudapi.net", "login.microsoftonline.us", "management.core.usgovcloudapi.net",
		[]string{"usgovernment", "usgovernmentl4", "usgovernmentl5", "dod", "azureusgovernment", "azureusgovernmentcloud"},
	},
	{
		"management.chinacloudapi.cn", "login.chinacloudapi.cn", "management.core.chinacloudapi.cn",
		[]string{"china", "azurechinacloud", "login.partner.microsoftonline.cn"},
	},
}

// findCloud returns the cloud that the variables name, else the Azure CLI's,
// else the public one.
func (l login) findCloud(ctx context.Context, cliCloud string) (cloud, error) {
	if host := l.env.first("ARM_METADATA_HOSTNAME"); host != "" {
		c, err := l.describeCloud(ctx, host)
		if err != nil {
			return cloud{}, fmt.Errorf("reading the cloud's endpoints from ARM_METADATA_HOSTNAME: %w", err)
		}
		return c, nil
	}
	name := cmp.Or(l.env.first("AZURE_ENVIRONMENT", "ARM_ENVIRONMENT", "AZURE_AUTHORITY_HOST"), cliCloud, "public")
	if c, ok := knownCloud(name); ok {
		return c, nil
	}
	return cloud{}, fmt.Errorf("unknown Azure cloud %q: set ARM_ENVIRONMENT to public, usgovernment or china, or set ARM_METADATA_HOSTNAME to the ARM host of a custom cloud", name)
}

// Endpoints returns where the programs of a cloud log in and send requests, and the
// audience of their tokens.
func Endpoints(name string) (authority, arm, audience string) {
	c, _ := knownCloud(name)
	return c.authority, c.endpoint.String(), c.audience
}

func knownCloud(name string) (cloud, bool) {
	key := strings.Trim(strings.TrimPrefix(strings.ToLower(name), "https:"), "/")
	for _, known := range knownClouds {
		if key == known.login || slices.Contains(known.names, key) {
			return cloud{
				endpoint:  &url.URL{Scheme: "https", Host: known.arm},
				authority: "https://" + known.login + "/",
				audience:  "https://" + known.audience + "/",
			}, true
		}
	}
	return cloud{endpoint: new(url.URL)}, false
}

// describeCloud asks a host for its cloud's endpoints, as azurerm does.
func (l login) describeCloud(ctx context.Context, host string) (cloud, error) {
	if strings.ContainsAny(host, "/@?#") {
		return cloud{}, errors.New("the value must be a host or host:port, with no scheme or path")
	}
	metadata, err := send(ctx, l.plainPipeline(), http.MethodGet, "https://"+host+"/metadata/endpoints?api-version=2022-09-01", nil)
	if err != nil {
		return cloud{}, err
	}
	arm, authority := metadata.Get("resourceManager").Text(), metadata.Get("authentication.loginEndpoint").Text()
	endpoint, err := parseHTTPS(arm)
	if err != nil {
		return cloud{}, fmt.Errorf("resourceManager %w", err)
	}
	if _, err := parseHTTPS(authority); err != nil {
		return cloud{}, fmt.Errorf("loginEndpoint %w", err)
	}
	audience := cmp.Or(metadata.Get("authentication.audiences.0").Text(), arm)
	return cloud{endpoint: endpoint, authority: authority, audience: audience, custom: true}, nil
}
