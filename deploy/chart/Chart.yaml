apiVersion: v2
name: sluice
description: Names the one cause of a stuck reconcile, everything it blocks, and the fix in the right order.
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [flux, gitops, multi-tenancy, triage]
