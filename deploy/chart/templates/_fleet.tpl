{{/* fleet, with `membersOnly` and `joinsKubeconfigs` worked out. The defaults are for `helm upgrade --reuse-values`. */}}
{{- define "sluice.fleet" -}}
{{- $defaults := dict "ownCluster" true "kubeconfig" (dict "key" "config") "memberSecrets" (dict) "caBundle" (dict "key" "ca.crt") -}}
{{- $fleet := mergeOverwrite $defaults (.Values.fleet | default dict) -}}
{{- $hasKubeconfig := not (empty $fleet.kubeconfig.existingSecret) -}}
{{- $_ := set $fleet "membersOnly" (not (or $fleet.ownCluster $hasKubeconfig)) -}}
{{ set $fleet "joinsKubeconfigs" (and $fleet.ownCluster $hasKubeconfig) | toJson }}
{{- end -}}

{{/* Not empty when it watches the cluster that it runs in. */}}
{{- define "sluice.ownCluster" -}}
{{ if (include "sluice.fleet" . | fromJson).ownCluster }}true{{ end }}
{{- end -}}

{{/* Not empty when the sidecar must send the proxy secret, since Sluice no longer listens on loopback alone. */}}
{{- define "sluice.sidecarSendsSecret" -}}
{{ if and (.Values.hubAccess).enabled .Values.oauth2Proxy.enabled (eq .Values.auth.mode "proxy") }}true{{ end }}
{{- end -}}

{{- define "sluice.hubName" -}}
{{ include "sluice.name" . | trunc 59 | trimSuffix "-" }}-hub
{{- end -}}

{{/* Where two files use one name the first wins, so no context of the Secret may come upon these by chance. */}}
{{- define "sluice.ownKubeconfig" -}}
{{- $name := toString .Values.clusterName | quote -}}
{{- $account := "/var/run/secrets/kubernetes.io/serviceaccount" -}}
apiVersion: v1
kind: Config
current-context: {{ $name }}
contexts:
  - name: {{ $name }}
    context: { cluster: sluice-own-cluster, user: sluice-own-account, namespace: {{ quote .Release.Namespace }} }
clusters:
  - name: sluice-own-cluster
    cluster: { server: "https://kubernetes.default.svc", certificate-authority: {{ $account }}/ca.crt }
users:
  - name: sluice-own-account
    user: { tokenFile: {{ $account }}/token }
{{- end -}}

{{- define "sluice.fleetArgs" -}}
{{- $fleet := include "sluice.fleet" . | fromJson -}}
{{- if $fleet.kubeconfig.contexts }}
{{- $own := ternary (list .Values.clusterName) (list) $fleet.ownCluster }}
- {{ printf "--contexts=%s" (concat $own $fleet.kubeconfig.contexts | toStrings | uniq | join ",") | quote }}
{{- else if $fleet.kubeconfig.existingSecret }}
- --all-contexts
{{- else if $fleet.membersOnly }}
- --members-only
{{- end }}
{{- range $fleet.members }}
- {{ printf "--member=%v=%s" .name .url | quote }}
{{- end }}
{{- if $fleet.memberSecrets.existingSecret }}
- --member-secrets=/etc/sluice/members
{{- end }}
{{- end -}}

{{- define "sluice.fleetVariables" -}}
{{- $fleet := include "sluice.fleet" . | fromJson -}}
{{- if $fleet.kubeconfig.existingSecret }}
- name: KUBECONFIG
  value: {{ if $fleet.ownCluster }}/etc/sluice/own-cluster/config:{{ end }}/etc/sluice/kubeconfig/{{ $fleet.kubeconfig.key }}
{{- end }}
{{- if $fleet.caBundle.existingConfigMap }}
- name: NODE_EXTRA_CA_CERTS
  value: /etc/sluice/ca/{{ $fleet.caBundle.key }}
{{- end }}
{{- end -}}

{{/* By the name of its folder under /etc/sluice. */}}
{{- define "sluice.fleetVolumes" -}}
{{- $fleet := include "sluice.fleet" . | fromJson -}}
{{- if $fleet.joinsKubeconfigs }}
own-cluster: { configMap: { name: {{ include "sluice.name" . }}-own-cluster } }
{{- end }}
{{- with $fleet.kubeconfig.existingSecret }}
kubeconfig: { secret: { secretName: {{ quote . }} } }
{{- end }}
{{- with $fleet.memberSecrets.existingSecret }}
members: { secret: { secretName: {{ quote . }} } }
{{- end }}
{{- with $fleet.caBundle.existingConfigMap }}
ca: { configMap: { name: {{ quote . }} } }
{{- end }}
{{- end -}}
