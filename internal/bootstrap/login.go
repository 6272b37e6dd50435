package bootstrap

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
)

// inContext reports whether the API server was reached through the user's kubeconfig.
func (j *job) inContext() bool { return j.inside != nil && j.inside.Context != "" }

// prepareLogin sees to it that Terraform can log in to the API server that was looked at, and to no other.
func (j *job) prepareLogin() error {
	if j.Context != "" || j.inContext() {
		return checkRedirection(j.Getenv)
	}
	if !j.install.Entra() {
		return nil
	}
	if _, err := exec.LookPath("kubelogin"); err != nil {
		return errors.New("the cluster uses Entra ID authentication, so Terraform needs kubelogin: " +
			"install it with `az aks install-cli`, or pass --context")
	}
	if !j.install.firstRelease {
		// It comes first in the environment, so that the user's own setting wins, there or in a file.
		j.program.Env = slices.Concat([]string{"TF_VAR_kubelogin_mode=" + kubeloginMode(j.Getenv)}, j.program.Env)
	}
	return nil
}

// checkRedirection returns an error if a variable of the helm and kubernetes providers would override the context.
func checkRedirection(getenv func(string) string) error {
	for _, name := range []string{"KUBE_HOST", "KUBE_CTX_CLUSTER", "KUBE_CONFIG_PATHS"} {
		if getenv(name) != "" {
			return fmt.Errorf("%s is set, and could point Terraform at a different cluster from the one that akshift checked: unset it", name)
		}
	}
	return nil
}

// kubeloginMode returns kubelogin's name for the login that azurerm takes from the environment, which
// Terraform code cannot read. For one that kubelogin cannot share, it is the Azure CLI's.
func kubeloginMode(getenv func(string) string) string {
	on := func(name string) bool {
		value, _ := strconv.ParseBool(getenv(name))
		return value
	}
	switch {
	case getenv("ARM_CLIENT_CERTIFICATE_PATH") != "", getenv("ARM_CLIENT_SECRET") != "":
		return "spn"
	case on("ARM_USE_OIDC") && getenv("ACTIONS_ID_TOKEN_REQUEST_URL") != "", on("ARM_USE_AKS_WORKLOAD_IDENTITY"):
		return "workloadidentity"
	case on("ARM_USE_MSI"):
		return "msi"
	}
	return "azurecli"
}
