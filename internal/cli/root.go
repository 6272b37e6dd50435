package cli

import "github.com/spf13/cobra"

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "akshift COMMAND",
		Short: "Bring running AKS clusters under code, and see first what will happen",
		Long: `akshift puts a running AKS cluster under Terraform, Azure Service Operator or
Cluster API, and moves it from kubenet to Azure CNI Overlay and Cilium. It shows
what will happen before anything happens, and changes nothing without --apply.

CLUSTER is a resource ID, group/name, a name that is unique in the
subscription, a file, or - for standard input. A file needs no login.

Exit codes:
  0  done, or safe; warnings are allowed
  1  unsafe: a blocker or a harmful change was found
  2  could not do the job: usage, input, login, network
  3  undecided: a check could not run, or Azure is still working`,
		Example: `  # See every cluster, and what blocks its move off kubenet
  akshift scan

  # Save a cluster and its network, with its secrets redacted
  akshift snapshot rg-payments-prod/payments-prod --file payments.json

  # Write its Terraform, and see what a plan would do, with no access to Azure
  akshift adopt payments.json --to terraform --dir infra --rehearse

  # Import it, and plan the move with the edit to that code
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --apply
  akshift migrate rg-payments-prod/payments-prod --to cilium --terraform infra`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.debug, "debug", false, "log each request to Azure, without secrets")
	root.AddCommand(newScan(a), newSnapshot(a), newAdopt(a), newVerify(a), newSync(a), newPolicy(a), newMigrate(a), newRelease(a), newBootstrap(a), newExplain(a), newVersion(a))
	return root
}
