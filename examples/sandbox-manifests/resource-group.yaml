apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: sandbox-group
  annotations:
    serviceoperator.azure.com/reconcile-policy: skip
spec:
  azureName: sandbox_group
  location: westus2
