{{- /* Where each replica has a past of its own, a viewer should stay with one. */ -}}
{{- $isSticky := include "sluice.separatePasts" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
  {{- if $isSticky }}
  annotations:
    traefik.ingress.kubernetes.io/service.sticky.cookie: "true"
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- if $isSticky }}
  sessionAffinity: ClientIP
  {{- end }}
  selector:
    {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
  {{- $affinity := ternary (dict) (dict "nginx.ingress.kubernetes.io/affinity" "cookie") (empty $isSticky) }}
  {{- with mergeOverwrite $affinity (.Values.ingress.annotations | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if hasPrefix "https:" .Values.url }}
  tls:
    - hosts: [{{ include "sluice.hostname" . | quote }}]
      {{- with .Values.ingress.tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ include "sluice.hostname" . | quote }}
      http:
        paths:
          - path: {{ include "sluice.basePath" . | default "/" }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "sluice.name" . }}
                port: { name: http }
{{- end }}
{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "sluice.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{ port: {{ ternary 4180 3000 .Values.oauth2Proxy.enabled }} }]
      {{- with $policy.from }}
      from: {{ toJson . }}
      {{- end }}
    {{- if (.Values.hubAccess).enabled }}
    - ports: [{ port: 3000 }]
      from: {{ toJson .Values.hubAccess.from }}
    {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{ port: 9090 }]
      from: {{ toJson . }}
    {{- end }}
  {{- with $policy.egress }}
  egress: {{ concat . ($policy.alertmanagerEgress | default list) ($policy.postgresEgress | default list) ($policy.fleetEgress | default list) | toJson }}
  {{- end }}
{{- end }}
