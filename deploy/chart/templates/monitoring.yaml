{{- if .Values.podMonitor.enabled }}
# Not through the Service, whose ports a LoadBalancer would publish.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
    {{- with .Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $rules := .Files.Get "alerts.yaml" }}
  {{- if (.Values.fleet).kubeconfig | default dict | dig "existingSecret" "" }}
  {{- /* Or one cluster that can be read would hide another that cannot. */}}
  {{- $rules = $rules | replace "max by (" "max by (cluster, " | replace "max(" "max by (cluster) (" }}
  {{- end }}
  {{- $rules | nindent 2 }}
{{- end }}
