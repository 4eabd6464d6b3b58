{{- define "sluice.rules" -}}
{{- $isWide := not .Values.watchNamespaces -}}
rules:
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [list, watch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, helmrepositories, helmcharts, externalartifacts]
    verbs: [list, watch]
  - apiGroups: [source.extensions.fluxcd.io]
    resources: [artifactgenerators]
    verbs: [list, watch]
  - apiGroups: [image.toolkit.fluxcd.io]
    resources: [imagerepositories, imagepolicies, imageupdateautomations]
    verbs: [list, watch]
  - apiGroups: [notification.toolkit.fluxcd.io]
    resources: [receivers]
    verbs: [list, watch]
  - apiGroups: [fluxcd.controlplane.io]
    resources: [fluxinstances, resourcesets, resourcesetinputproviders]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, services, configmaps, serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, roles]
    verbs: [list, watch]
  {{- if $isWide }}
  - apiGroups: [tenantoperator.stakater.com]
    resources: [tenants, quotas, integrationconfigs]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes, nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, clusterroles]
    verbs: [list, watch]
  {{- end }}
  {{- $products := .Files.Get "products.yaml" | fromYaml }}
  {{- range $name, $isOn := .Values.rbac.products }}
  {{- $product := get $products $name | required (printf "rbac.products has no %s. Name its API groups in rbac.extraGroups." $name) }}
  {{- if $isOn }}
  - apiGroups: {{ toJson $product.groups }}
    resources: {{ $product.resources | default (list "*") | toJson }}
    verbs: [list, watch]
  {{- end }}
  {{- end }}
  {{- with .Values.rbac.extraGroups }}
  - apiGroups: {{ toJson . }}
    resources: ["*"]
    verbs: [list, watch]
  {{- end }}
  {{- if and $isWide (or (eq .Values.auth.mode "proxy") .Values.operatorAccess.namespaces) }}
  # To ask what a viewer may see, and whether an operator may watch Events.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
  {{- if .Values.actions.enabled }}
  # To record who ran an action.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if .Values.impersonation.enabled }}
  - apiGroups: [""]
    resources: [users]
    verbs: [impersonate]
    {{- with .Values.impersonation.users }}
    resourceNames: {{ toJson . }}
    {{- end }}
  - apiGroups: [""]
    resources: [groups]
    verbs: [impersonate]
    resourceNames: {{ toJson .Values.impersonation.groups }}
  {{- end }}
  {{- with .Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{- if and .Values.rbac.create (include "sluice.ownCluster" .) }}
{{- $kind := ternary "ClusterRole" "Role" (empty .Values.watchNamespaces) }}
{{- $name := printf "%s%s" (include "sluice.clusterName" .) (ternary "" "-watch" (empty .Values.watchNamespaces)) }}
{{- range uniq (.Values.watchNamespaces | default (list "")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "sluice.labels" $ | nindent 4 }}
{{ include "sluice.rules" $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "sluice.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
{{ include "sluice.subjects" $ }}
{{- end }}
{{- range uniq .Values.operatorAccess.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "sluice.clusterName" $ }}
  namespace: {{ quote . }}
  labels:
    {{- include "sluice.labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods/proxy]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "sluice.clusterName" $ }}
  namespace: {{ quote . }}
  labels:
    {{- include "sluice.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "sluice.clusterName" $ }}
{{ include "sluice.subjects" $ }}
{{- end }}
{{- end }}
