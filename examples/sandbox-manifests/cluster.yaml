apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata:
  name: sandbox
  annotations:
    serviceoperator.azure.com/reconcile-policy: detach-on-delete
spec:
  azureName: sandbox
  owner:
    name: sandbox-group
  location: westus2
  addonProfiles:
    azureKeyvaultSecretsProvider:
      enabled: false
    azurepolicy:
      enabled: false
  autoScalerProfile:
    balance-similar-node-groups: "false"
    daemonset-eviction-for-empty-nodes: false
    daemonset-eviction-for-occupied-nodes: true
    expander: random
    ignore-daemonsets-utilization: false
    max-empty-bulk-delete: "10"
    max-graceful-termination-sec: "600"
    max-node-provision-time: "15m"
    max-total-unready-percentage: "45"
    new-pod-scale-up-delay: "0s"
    ok-total-unready-count: "3"
    scale-down-delay-after-add: "10m"
    scale-down-delay-after-delete: "10s"
    scale-down-delay-after-failure: "3m"
    scale-down-unneeded-time: "10m"
    scale-down-unready-time: "20m"
    scale-down-utilization-threshold: "0.5"
    scan-interval: "10s"
    skip-nodes-with-local-storage: "false"
    skip-nodes-with-system-pods: "true"
  autoUpgradeProfile:
    nodeOSUpgradeChannel: NodeImage
    upgradeChannel: patch
  bootstrapProfile:
    artifactSource: Direct
  disableLocalAccounts: false
  dnsPrefix: sandbox-dns
  enableRBAC: true
  identity:
    type: SystemAssigned
  identityProfile:
    kubeletidentity:
      clientId: "2789d059-c6e5-4df2-a5a3-863e1f525265"
      objectId: a906922f-a4b9-49c4-b753-a1eef0836085
      resourceReference:
        armId: /subscriptions/12926185-50e4-4d54-b12e-a6b36471fde4/resourcegroups/MC_sandbox_group_sandbox_westus2/providers/Microsoft.ManagedIdentity/userAssignedIdentities/sandbox-agentpool
  metricsProfile:
    costAnalysis:
      enabled: false
  networkProfile:
    dnsServiceIP: 10.0.0.10
    ipFamilies:
      - IPv4
    loadBalancerProfile:
      backendPoolType: NodeIPConfiguration
      managedOutboundIPs:
        count: 1
    loadBalancerSku: standard
    networkPlugin: kubenet
    networkPolicy: none
    outboundType: loadBalancer
    podCidr: 10.244.0.0/16
    podCidrs:
      - 10.244.0.0/16
    serviceCidr: 10.0.0.0/16
    serviceCidrs:
      - 10.0.0.0/16
  nodeProvisioningProfile:
    defaultNodePools: Auto
    mode: Manual
  nodeResourceGroup: MC_sandbox_group_sandbox_westus2
  oidcIssuerProfile:
    enabled: false
  servicePrincipalProfile:
    clientId: msi
  sku:
    name: Base
    tier: Free
  storageProfile:
    diskCSIDriver:
      enabled: true
    fileCSIDriver:
      enabled: true
    snapshotController:
      enabled: true
  supportPlan: KubernetesOfficial
