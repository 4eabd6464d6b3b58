# Sluice, installed by Flux. Put in where your copy of this repository is, and the image that you built from it.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sluice
  namespace: flux-system
spec:
  url: https://git.example.com/platform/sluice
  ref:
    branch: main
  interval: 1h
  ignore: |
    /*
    !/deploy/
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: sluice
  namespace: flux-system
spec:
  releaseName: sluice
  targetNamespace: sluice
  storageNamespace: sluice
  interval: 1h
  chart:
    spec:
      chart: deploy/chart
      # The chart's version does not change with every commit.
      reconcileStrategy: Revision
      sourceRef:
        kind: GitRepository
        name: sluice
  install:
    createNamespace: true
    remediation:
      retries: 3
  upgrade:
    remediation:
      retries: 3
  # chart/values.yaml describes each value. With these, the API answers to a Kubernetes token at
  # http://sluice.sluice.svc. For browsers, add url, ingress and oauth2Proxy.
  values:
    image:
      repository: registry.example.com/sluice
      tag: 0.1.0
    clusterName: production
    replicaCount: 1
    history:
      volume:
        enabled: true
