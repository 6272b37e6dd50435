apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedClustersAgentPool
metadata:
  name: sandbox-agentpool
  annotations:
    serviceoperator.azure.com/reconcile-policy: detach-on-delete
spec:
  azureName: agentpool
  owner:
    name: sandbox
  enableAutoScaling: true
  enableEncryptionAtHost: false
  enableFIPS: false
  enableNodePublicIP: false
  enableUltraSSD: false
  kubeletDiskType: OS
  maxCount: 3
  maxPods: 110
  minCount: 2
  mode: System
  osDiskSizeGB: 128
  osDiskType: Managed
  osSKU: Ubuntu
  osType: Linux
  scaleDownMode: Delete
  securityProfile:
    enableSecureBoot: false
    enableVTPM: false
    sshAccess: LocalUser
  type: VirtualMachineScaleSets
  upgradeSettings:
    maxSurge: "10%"
    maxUnavailable: "0"
  vmSize: Standard_D2s_v3 # the smallest that will do
