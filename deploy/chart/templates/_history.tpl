{{/*
history, with `storage` (off, postgres, volume or emptyDir) worked out. `helm upgrade --reuse-values` from a release
without these values leaves them out, hence the defaults.
*/}}
{{- define "sluice.history" -}}
{{- $defaults := dict "enabled" true "maxSize" "1Gi" "volume" (dict "size" "2Gi") "postgres" (dict "key" "url") -}}
{{- $history := mergeOverwrite $defaults (.Values.history | default dict) -}}
{{- $storage := "emptyDir" -}}
{{- if or $history.volume.enabled $history.volume.existingClaim }}{{ $storage = "volume" }}{{ end -}}
{{- if $history.postgres.existingSecret }}{{ $storage = "postgres" }}{{ end -}}
{{- if or (not $history.enabled) (include "sluice.fleet" . | fromJson).membersOnly }}{{ $storage = "off" }}{{ end -}}
{{ set $history "storage" $storage | toJson }}
{{- end -}}

{{- define "sluice.historyStorage" -}}
{{ (include "sluice.history" . | fromJson).storage }}
{{- end -}}

{{/* Not empty when each replica has a past of its own. */}}
{{- define "sluice.separatePasts" -}}
{{ if and (eq (include "sluice.historyStorage" .) "emptyDir") (gt (int .Values.replicaCount) 1) }}true{{ end }}
{{- end -}}

{{- define "sluice.mebibytes" -}}
{{- $units := dict "M" 1e6 "Mi" 1048576 "G" 1e9 "Gi" 1073741824 "T" 1e12 "Ti" 1099511627776 -}}
{{- $size := toString . -}}
{{- if not (regexMatch "^[0-9]+([.][0-9]+)?[MGT]i?$" $size) -}}
  {{- fail (printf "%s is not a size such as 500Mi or 2Gi. Correct it in history." $size) -}}
{{- end -}}
{{ divf (mulf (regexFind "^[0-9.]+" $size) (get $units (regexFind "[MGT]i?$" $size))) 1048576 | ceil | int }}
{{- end -}}

{{- define "sluice.historyVariable" -}}
{{- $history := include "sluice.history" . | fromJson -}}
name: SLUICE_HISTORY
{{- if eq $history.storage "postgres" }}
valueFrom:
  secretKeyRef: { name: {{ quote $history.postgres.existingSecret }}, key: {{ quote $history.postgres.key }} }
{{- else }}
value: {{ ternary "off" "/var/lib/sluice/history.db" (eq $history.storage "off") | quote }}
{{- end }}
{{- end -}}

{{/* Empty when the history is not a file. */}}
{{- define "sluice.historyVolume" -}}
{{- $history := include "sluice.history" . | fromJson -}}
{{- if eq $history.storage "volume" -}}
persistentVolumeClaim: { claimName: {{ $history.volume.existingClaim | default (include "sluice.name" .) | quote }} }
{{- else if eq $history.storage "emptyDir" -}}
{{- /* A Pod that passes the limit is evicted, and the file passes maxSize between two prunings. */ -}}
emptyDir: { sizeLimit: {{ include "sluice.mebibytes" $history.maxSize | mul 2 | add 256 }}Mi }
{{- end -}}
{{- end -}}
