{{- $hasVolume := eq (include "sluice.historyStorage" .) "volume" -}}
{{- $security := deepCopy (.Values.podSecurityContext | default dict) -}}
{{- if and $hasVolume $security.runAsGroup (not (hasKey $security "fsGroup")) -}}
  {{- /* A new volume belongs to root. */ -}}
  {{- $_ := set $security "fsGroup" $security.runAsGroup -}}
{{- end -}}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) -}}
{{- if (include "sluice.fleet" . | fromJson).joinsKubeconfigs -}}
  {{- /* Contexts are read at start. */ -}}
  {{- $_ := set $annotations "checksum/own-cluster" (include "sluice.ownKubeconfig" . | sha256sum) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- if $hasVolume }}
    type: Recreate
    {{- else }}
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- end }}
  selector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "sluice.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "sluice.serviceAccount" . }}
      {{- if not (include "sluice.ownCluster" .) }}
      automountServiceAccountToken: false
      {{- end }}
      # A Service named sluice would otherwise set SLUICE_PORT to its own address.
      enableServiceLinks: false
      securityContext:
        {{- toYaml $security | nindent 8 }}
      containers:
        - {{ include "sluice.dashboard" . | indent 10 | trim }}
        {{- if .Values.oauth2Proxy.enabled }}
        - {{ include "sluice.oauth2Proxy" . | indent 10 | trim }}
        {{- end }}
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 128Mi }
        {{- with include "sluice.historyVolume" . }}
        - name: sluice-history
          {{ . }}
        {{- end }}
        {{- with (.Values.alerts).tokenSecret }}
        - name: sluice-alertmanager
          secret: { secretName: {{ quote . }} }
        {{- end }}
        {{- range $folder, $source := include "sluice.fleetVolumes" . | fromYaml }}
        - {{ set $source "name" (printf "sluice-%s" $folder) | toJson }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "sluice.selector" . | nindent 14 }}
      {{- range $name := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $name }}
      {{ $name }}: {{ toJson . }}
      {{- end }}
      {{- end }}
{{- if gt (int .Values.replicaCount) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
{{- end }}
