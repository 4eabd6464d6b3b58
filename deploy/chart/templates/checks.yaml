{{- /* Values that would install but be unsafe, or not work. */ -}}
{{- $proxy := eq .Values.auth.mode "proxy" -}}
{{- $sidecar := .Values.oauth2Proxy.enabled -}}
{{- $impersonation := .Values.impersonation -}}
{{- $fleet := include "sluice.fleet" . | fromJson -}}

{{- if not (has .Values.auth.mode (list "token" "proxy")) -}}
  {{- fail "auth.mode must be token or proxy. Without sign-in, Sluice serves loopback only." -}}
{{- end -}}
{{- if and (or .Values.url $sidecar .Values.ingress.enabled) (not (regexMatch "^https?://[^/?#]+[^?#]*$" .Values.url)) -}}
  {{- fail "Set url to where people open Sluice, such as https://sluice.example.com." -}}
{{- end -}}
{{- if and $proxy (not $sidecar) (not .Values.auth.proxySecret.existingSecret) -}}
  {{- fail "Whoever reaches the Pod could claim any identity. Set oauth2Proxy.enabled or auth.proxySecret.existingSecret." -}}
{{- end -}}
{{- if and $proxy (not $sidecar) .Values.networkPolicy.enabled (not .Values.networkPolicy.from) -}}
  {{- fail "Name your sign-in proxy in networkPolicy.from." -}}
{{- end -}}
{{- if and $proxy .Values.watchNamespaces .Values.rbac.create $fleet.ownCluster -}}
  {{- fail "Proxy mode needs a ClusterRole, to ask what a viewer may see. With watchNamespaces, use token mode." -}}
{{- end -}}
{{- if and $proxy .Values.actions.enabled (not $impersonation.enabled) (not $fleet.membersOnly) -}}
  {{- fail "In proxy mode, actions need impersonation.enabled." -}}
{{- end -}}
{{- if $impersonation.enabled -}}
  {{- if not $proxy -}}
    {{- fail "Token mode acts with the user's own token. Turn impersonation.enabled off." -}}
  {{- end -}}
  {{- if not $impersonation.groups -}}
    {{- fail "List the groups that Sluice may impersonate in impersonation.groups." -}}
  {{- end -}}
  {{- if eq (empty $impersonation.users) (not $impersonation.anyUser) -}}
    {{- fail "Either list impersonation.users or set impersonation.anyUser." -}}
  {{- end -}}
  {{- range concat $impersonation.users $impersonation.groups -}}
    {{- if hasPrefix "system:" . -}}
      {{- fail (printf "Sluice never impersonates %s. Remove it from impersonation." .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range .Values.rbac.extraRules -}}
  {{- if and (or (has "" .apiGroups) (has "*" .apiGroups)) (or (has "secrets" .resources) (has "*" .resources)) -}}
    {{- fail "A rule in rbac.extraRules reaches Secrets, which Sluice never reads. Name the kinds." -}}
  {{- end -}}
{{- end -}}
{{- range .Values.rbac.extraGroups -}}
  {{- if or (not .) (eq (toString .) "*") -}}
    {{- fail "An entry of rbac.extraGroups reaches Secrets, which Sluice never reads. Name each API group." -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.podMonitor.enabled .Values.networkPolicy.enabled (not .Values.networkPolicy.metricsFrom) -}}
  {{- fail "Name your Prometheus in networkPolicy.metricsFrom, or it cannot scrape Sluice." -}}
{{- end -}}

{{- $history := include "sluice.history" . | fromJson -}}
{{- $maxSize := include "sluice.mebibytes" $history.maxSize -}}
{{- if and $history.retention (not (regexMatch "^([0-9.]+[dhms])+$" (toString $history.retention))) -}}
  {{- fail "history.retention must be a duration such as 36h or 14d." -}}
{{- end -}}
{{- if and (eq $history.storage "postgres") (or $history.volume.enabled $history.volume.existingClaim) -}}
  {{- fail "Keep the history in history.volume or in history.postgres, not both." -}}
{{- end -}}
{{- if eq $history.storage "volume" -}}
  {{- if gt (int .Values.replicaCount) 1 -}}
    {{- fail "Only one Pod can use history.volume. Set replicaCount to 1, or use history.postgres." -}}
  {{- end -}}
  {{- if and (not $history.volume.existingClaim) (lt (include "sluice.mebibytes" $history.volume.size | mul 2) (mul 3 $maxSize)) -}}
    {{- fail "history.volume.size must be at least one and a half times history.maxSize." -}}
  {{- end -}}
{{- end -}}
{{- with .Values.alerts -}}
  {{- if and .alertmanagers .existingSecret -}}
    {{- fail "Give the URLs in alerts.alertmanagers or in alerts.existingSecret, not both." -}}
  {{- end -}}
  {{- range .alertmanagers -}}
    {{- if not (regexMatch "^https?://[^@?#]+$" .) -}}
      {{- fail "alerts.alertmanagers takes http and https URLs. One with a password belongs in alerts.existingSecret." -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.networkPolicy.enabled .Values.networkPolicy.egress -}}
  {{- if and (include "sluice.alerting" .) (not .Values.networkPolicy.alertmanagerEgress) -}}
    {{- fail "Egress is restricted. Allow Alertmanager in networkPolicy.alertmanagerEgress, or no alert gets out." -}}
  {{- end -}}
  {{- if and (eq $history.storage "postgres") (not .Values.networkPolicy.postgresEgress) -}}
    {{- fail "Egress is restricted. Allow PostgreSQL in networkPolicy.postgresEgress, or nothing is recorded." -}}
  {{- end -}}
  {{- if and (or $fleet.members $fleet.kubeconfig.existingSecret) (not .Values.networkPolicy.fleetEgress) -}}
    {{- fail "Egress is restricted. Allow the other clusters in networkPolicy.fleetEgress." -}}
  {{- end -}}
{{- end -}}

{{- if and $fleet.kubeconfig.contexts (not $fleet.kubeconfig.existingSecret) -}}
  {{- fail "fleet.kubeconfig.contexts needs fleet.kubeconfig.existingSecret." -}}
{{- end -}}
{{- if and $fleet.joinsKubeconfigs (not .Values.clusterName) -}}
  {{- fail "Set clusterName to the name of this cluster's context, which printed commands use. Or turn fleet.ownCluster off." -}}
{{- end -}}
{{- if $fleet.membersOnly -}}
  {{- if not $fleet.members -}}
    {{- fail "Without its own cluster, Sluice needs fleet.members or fleet.kubeconfig.existingSecret." -}}
  {{- end -}}
  {{- if or (include "sluice.alerting" .) .Values.prometheusRule.enabled -}}
    {{- fail "A hub with only members has nothing to alert on. Set alerts and prometheusRule on each member." -}}
  {{- end -}}
{{- end -}}
{{- $names := ternary (list (.Values.clusterName | default "in-cluster")) (list) $fleet.ownCluster | concat ($fleet.kubeconfig.contexts | default list) | toStrings -}}
{{- range $fleet.members -}}
  {{- $name := toString .name -}}
  {{- if has $name $names -}}
    {{- fail (printf "Two clusters are named %s. Give the member another name." $name) -}}
  {{- end -}}
  {{- $names = append $names $name -}}
  {{- if not (regexMatch "^https://[^@/?#]+([/?].*)?$" .url) -}}
    {{- fail (printf "A member is told who the viewer is, so %s needs an https URL, without a password." $name) -}}
  {{- end -}}
  {{- if and $proxy (regexMatch "[@:]" $name) -}}
    {{- fail (printf "%s cannot be a key of fleet.memberSecrets. Give the member a name without @ and :." $name) -}}
  {{- end -}}
{{- end -}}
{{- if ne (empty $fleet.memberSecrets.existingSecret) (not (and $proxy $fleet.members)) -}}
  {{- fail "Set fleet.memberSecrets.existingSecret in proxy mode with fleet.members, and only then." -}}
{{- end -}}
{{- if (.Values.hubAccess).enabled -}}
  {{- $host := .Values.hubAccess.host | default "" | toString -}}
  {{- if or (not (regexMatch "^[a-z0-9][a-z0-9.-]*$" $host)) (eq $host (include "sluice.hostname" .)) -}}
    {{- fail "Set hubAccess.host to a host name of its own, such as sluice-hub.prod.example.com." -}}
  {{- end -}}
  {{- if and $proxy (not .Values.auth.proxySecret.existingSecret) -}}
    {{- fail "Whoever reaches hubAccess.host could claim any identity. Set auth.proxySecret.existingSecret." -}}
  {{- end -}}
  {{- if and .Values.networkPolicy.enabled (not .Values.hubAccess.from) -}}
    {{- fail "Name your ingress controller in hubAccess.from, or the hub cannot get in." -}}
  {{- end -}}
{{- end -}}
