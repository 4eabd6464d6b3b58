{{- define "sluice.args" -}}
{{- $auth := .Values.auth -}}
{{- $sidecar := .Values.oauth2Proxy.enabled -}}
{{- $history := include "sluice.history" . | fromJson -}}
{{- $fleet := include "sluice.fleet" . | fromJson -}}
{{- $hubHost := ternary ((.Values.hubAccess).host | default "") "" (not (empty (.Values.hubAccess).enabled)) -}}
{{- $groups := list -}}
{{- range .Values.impersonation.groups -}}
  {{- $groups = append $groups (ternary (printf "\"%s\"" .) . (contains "," .)) -}}
{{- end -}}
- serve
- --host={{ ternary "127.0.0.1" "0.0.0.0" (and $sidecar (not $hubHost)) }}
- --port=3000
- --metrics-host=0.0.0.0
- --metrics-port=9090
{{- if not .Values.actions.enabled }}
- --read-only
{{- end }}
{{- $flags := dict
  "auth" $auth.mode
  "cluster-name" (ternary (.Values.clusterName | default "" | toString) "" (and $fleet.ownCluster (not $fleet.joinsKubeconfigs)))
  "history-retention" ($history.retention | default "" | toString)
  "history-max-size" $history.maxSize
  "base-path" (include "sluice.basePath" .)
  "allowed-hosts" (ternary (list (include "sluice.hostname" .) $hubHost | compact | join ",") "" $sidecar)
  "frame-ancestors" (join "," .Values.frameAncestors)
  "token-header" $auth.tokenHeader
  "user-header" $auth.userHeader
  "groups-header" $auth.groupsHeader
  "user-prefix" $auth.userPrefix
  "groups-prefix" $auth.groupsPrefix
  "proxy-secret-header" (ternary $auth.proxySecret.header "Authorization" (empty (include "sluice.sidecarSendsSecret" .)))
  "allowed-groups" (ternary (join "," $groups) "" .Values.impersonation.enabled)
}}
{{- range $name, $value := $flags }}
{{- if $value }}
- {{ printf "--%s=%s" $name $value | quote }}
{{- end }}
{{- end }}
{{- range .Values.watchNamespaces }}
- {{ printf "--watch-namespace=%v" . | quote }}
{{- end }}
{{- include "sluice.fleetArgs" . }}
{{- if include "sluice.alerting" . }}
{{- include "sluice.alertArgs" . }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end -}}

{{- define "sluice.dashboard" -}}
name: sluice
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
args:
  {{- include "sluice.args" . | nindent 2 }}
env:
  - {{ include "sluice.historyVariable" . | indent 4 | trim }}
  {{- with (.Values.alerts).existingSecret }}
  - name: SLUICE_ALERTMANAGER
    valueFrom:
      secretKeyRef: { name: {{ quote . }}, key: urls }
  {{- end }}
  {{- with .Values.auth.proxySecret.existingSecret }}
  - name: SLUICE_PROXY_SECRET
    valueFrom:
      secretKeyRef: { name: {{ quote . }}, key: proxy-secret }
  {{- end }}
  {{- with include "sluice.fleetVariables" . }}
  {{- trim . | nindent 2 }}
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  {{- if not .Values.oauth2Proxy.enabled }}
  - { name: http, containerPort: 3000 }
  {{- else if (.Values.hubAccess).enabled }}
  - { name: hub, containerPort: 3000 }
  {{- end }}
  - { name: metrics, containerPort: 9090 }
startupProbe:
  httpGet: { path: /healthz, port: metrics }
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: { path: /healthz, port: metrics }
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: { path: /readyz, port: metrics }
  periodSeconds: 5
  timeoutSeconds: 5
resources:
  {{- toYaml .Values.resources | nindent 2 }}
volumeMounts:
  # Under a base path, the pages are copied here at start.
  - { name: tmp, mountPath: /tmp }
  {{- if include "sluice.historyVolume" . }}
  - { name: sluice-history, mountPath: /var/lib/sluice }
  {{- end }}
  {{- if (.Values.alerts).tokenSecret }}
  - { name: sluice-alertmanager, mountPath: /etc/sluice/alertmanager, readOnly: true }
  {{- end }}
  {{- range $folder, $_ := include "sluice.fleetVolumes" . | fromYaml }}
  - { name: sluice-{{ $folder }}, mountPath: /etc/sluice/{{ $folder }}, readOnly: true }
  {{- end }}
  {{- with .Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{ include "sluice.container" . }}
{{- end -}}
