package cli

import "github.com/spf13/cobra"

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "akshift COMMAND",
		Short: "Bring running AKS clusters under code, and preview every change",
		Long: `akshift puts a running AKS cluster under Terraform, Azure Service Operator (ASO)
or Cluster API (CAPZ), and migrates it from kubenet to Azure CNI Overlay and
Cilium. It also updates your code when the cluster has drifted (sync), checks
what a plan or manifests would do to the cluster (verify), and finds the
connections that your network policies would stop allowing after a migration
(policy). Nothing in Azure or Kubernetes changes unless you pass --apply.

CLUSTER is a resource ID, a resource group and name as group/name, a name that
is unique in the subscription, a file such as a snapshot or the output of
az aks show, or - for standard input. Reading a file needs no Azure login.

Exit codes:
  0  done, or safe; there may be warnings
  1  unsafe: a blocker or a harmful change was found
  2  error: bad usage or input, or a login or network failure
  3  undecided: a check could not run, or work remains`,
		Example: `  # List every cluster, and what blocks its migration from kubenet
  akshift scan

  # Save a cluster and its related resources to a file, with secrets redacted
  akshift snapshot rg-payments-prod/payments-prod --file payments.json

  # Generate its Terraform, and plan it against a local simulator of Azure
  akshift adopt payments.json --to terraform --dir infra --rehearse

  # Import the live cluster into the Terraform state
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --apply

  # Later, show the edits that would bring the code in line with the cluster
  akshift sync rg-payments-prod/payments-prod --terraform infra

  # Find the connections that a migration to Cilium would block
  akshift policy rg-payments-prod/payments-prod --to cilium

  # Plan the migration, with the matching edit to the code
  akshift migrate rg-payments-prod/payments-prod --to cilium --terraform infra`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.debug, "debug", false, "log each request to Azure, without secrets")
	root.AddCommand(newScan(a), newSnapshot(a), newAdopt(a), newVerify(a), newSync(a), newPolicy(a), newMigrate(a), newRelease(a), newBootstrap(a), newExplain(a), newVersion(a))
	return root
}
