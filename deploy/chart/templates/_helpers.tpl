{{- define "sluice.name" -}}
{{- ternary .Release.Name (printf "%s-sluice" .Release.Name) (contains "sluice" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* For what lives outside the release's namespace, so that two releases of one name do not collide. */}}
{{- define "sluice.clusterName" -}}
{{ include "sluice.name" . }}-{{ .Release.Namespace }}
{{- end -}}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "sluice.labels" -}}
{{ include "sluice.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{- define "sluice.metadata" -}}
name: {{ include "sluice.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "sluice.labels" . | nindent 2 }}
{{- end -}}

{{- define "sluice.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "sluice.name" .) }}
{{- end -}}

{{- define "sluice.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "sluice.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{- define "sluice.hostname" -}}
{{ (urlParse .Values.url).hostname }}
{{- end -}}

{{- define "sluice.basePath" -}}
{{ (urlParse .Values.url).path | trimSuffix "/" }}
{{- end -}}

{{/* What both containers share. */}}
{{- define "sluice.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- if semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version }}
# The Service needs a moment to stop sending requests here.
lifecycle:
  preStop:
    sleep: { seconds: 5 }
{{- end }}
{{- end -}}
