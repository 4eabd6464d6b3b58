{{- /* An issuer refuses a sign-in that names a scope which it does not have. */ -}}
{{- define "sluice.scope" -}}
{{- if regexMatch "^https://accounts\\.google\\.com" . -}}
openid email profile
{{- else if regexMatch "^https://(login\\.microsoftonline\\.|login\\.partner\\.microsoftonline\\.|sts\\.windows\\.net)|/realms/" . -}}
openid email profile offline_access
{{- else -}}
openid email profile groups offline_access
{{- end -}}
{{- end -}}

{{- define "sluice.oauth2Proxy" -}}
{{- $proxy := .Values.oauth2Proxy -}}
{{- $base := include "sluice.basePath" . -}}
name: oauth2-proxy
image: {{ printf "%s:%s" (required "Set oauth2Proxy.image.repository." $proxy.image.repository) $proxy.image.tag | quote }}
args:
  - --http-address=0.0.0.0:4180
  - --upstream=http://127.0.0.1:3000/
  - --provider=oidc
  - --oidc-issuer-url={{ required "Set oauth2Proxy.issuerUrl." $proxy.issuerUrl }}
  - --client-id={{ required "Set oauth2Proxy.clientId." $proxy.clientId }}
  - --scope={{ $proxy.scope | default (include "sluice.scope" $proxy.issuerUrl) }}
  - --code-challenge-method=S256
  - --skip-provider-button=true
  - --proxy-prefix={{ $base }}/oauth2
  - --redirect-url={{ trimSuffix "/" .Values.url }}/oauth2/callback
  # A script cannot follow a redirect to the issuer. On a 401 the page offers to sign in again.
  - --api-route=^{{ regexQuoteMeta $base }}/(api/|_next/|icon|manifest\.)
  - --api-route=[?&]_rsc=
  # Several tabs may be signing in at once.
  - --cookie-csrf-per-request=true
  - --cookie-csrf-per-request-limit=8
  - --cookie-name=_sluice
  - --cookie-path={{ $base | default "/" }}
  - --cookie-secure={{ hasPrefix "https:" .Values.url }}
  - --cookie-samesite={{ $proxy.cookieSameSite }}
  - --cookie-refresh={{ $proxy.cookieRefresh }}
  - --cookie-expire={{ $proxy.cookieExpire }}
  - --flush-interval=100ms
  - --pass-basic-auth={{ not (empty (include "sluice.sidecarSendsSecret" .)) }}
  - --pass-user-headers={{ eq .Values.auth.mode "proxy" }}
  - --pass-authorization-header={{ eq .Values.auth.mode "token" }}
  # Addresses name objects.
  - --request-logging=false
  {{- range $proxy.emailDomains }}
  - --email-domain={{ . }}
  {{- end }}
  - --reverse-proxy={{ not (empty $proxy.trustedProxyIps) }}
  {{- range $proxy.trustedProxyIps }}
  - {{ printf "--trusted-proxy-ip=%s" . | quote }}
  {{- end }}
  {{- range $proxy.extraArgs }}
  - {{ quote . }}
  {{- end }}
{{- $secret := required "Set oauth2Proxy.existingSecret." $proxy.existingSecret }}
env:
  - name: OAUTH2_PROXY_CLIENT_SECRET
    valueFrom:
      secretKeyRef: { name: {{ quote $secret }}, key: client-secret }
  - name: OAUTH2_PROXY_COOKIE_SECRET
    valueFrom:
      secretKeyRef: { name: {{ quote $secret }}, key: cookie-secret }
  {{- if include "sluice.sidecarSendsSecret" . }}
  - name: OAUTH2_PROXY_BASIC_AUTH_PASSWORD
    valueFrom:
      secretKeyRef: { name: {{ quote .Values.auth.proxySecret.existingSecret }}, key: proxy-secret }
  {{- end }}
ports:
  - { name: http, containerPort: 4180 }
livenessProbe:
  httpGet: { path: /ping, port: http }
  initialDelaySeconds: 10
readinessProbe:
  httpGet: { path: /ready, port: http }
resources:
  {{- toYaml $proxy.resources | nindent 2 }}
{{- with .Values.extraVolumeMounts }}
volumeMounts:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{ include "sluice.container" . }}
{{- end -}}
