{{- if (include "sluice.fleet" . | fromJson).joinsKubeconfigs }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sluice.name" . }}-own-cluster
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
data:
  config: |
    {{- include "sluice.ownKubeconfig" . | nindent 4 }}
{{- end }}
{{- if (.Values.hubAccess).enabled }}
{{- $host := .Values.hubAccess.host }}
{{- $ingress := mergeOverwrite (dict "enabled" true) (.Values.hubAccess.ingress | default dict) }}
---
# Apart from the dashboard's Service, whose ports a LoadBalancer would publish without TLS.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "sluice.hubName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
spec:
  {{- if include "sluice.separatePasts" . }}
  sessionAffinity: ClientIP
  {{- end }}
  selector:
    {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: 3000 }
{{- if $ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "sluice.hubName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
  {{- with $ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with $ingress.tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: {{ include "sluice.basePath" . }}/api/v1
            pathType: Prefix
            backend:
              service:
                name: {{ include "sluice.hubName" . }}
                port: { name: http }
{{- end }}
{{- end }}
