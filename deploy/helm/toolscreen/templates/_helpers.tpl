{{- define "toolscreen.name" -}}
{{- ternary .Release.Name (printf "%s-toolscreen" .Release.Name) (contains "toolscreen" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{/* Takes the root and the component. */}}
{{- define "toolscreen.labels" -}}
app.kubernetes.io/name: toolscreen
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{/* Takes a map of settings. */}}
{{- define "toolscreen.settings" -}}
{{- range list "key" "sasl_password" "tls_key_password" -}}
{{- if hasKey $ . -}}
{{- fail (printf "settings.%s would be stored in clear: put TOOLSCREEN_%s in the Secret" . (upper .)) -}}
{{- end -}}
{{- end -}}
{{- $_ := required "settings.broker is required" .broker -}}
{{- toYaml (merge (dict "policy" "/etc/toolscreen/config/policy.yaml") .) -}}
{{- end -}}

{{- define "toolscreen.worker.settings" -}}
{{- include "toolscreen.settings" .Values.settings -}}
{{- end -}}

{{- define "toolscreen.console.settings" -}}
{{- $fixed := dict "console_host" "0.0.0.0" "console_port" 8642 -}}
{{- include "toolscreen.settings" (mergeOverwrite (deepCopy .Values.settings) .Values.console.settings $fixed) -}}
{{- end -}}

{{/* Takes the root, the component and its own values. Ends inside the container, for the caller to add to. */}}
{{- define "toolscreen.pod" -}}
{{- $root := index . 0 }}{{ $component := index . 1 }}{{ $own := index . 2 }}{{ $values := $root.Values -}}
metadata:
  labels:
    {{- include "toolscreen.labels" (list $root $component) | nindent 4 }}
    {{- with $values.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    checksum/settings: {{ include (printf "toolscreen.%s.settings" $component) $root | sha256sum | quote }}
    {{- with $values.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- with $values.serviceAccountName }}
  serviceAccountName: {{ . | quote }}
  {{- end }}
  automountServiceAccountToken: false
  # A Service called toolscreen-console would set TOOLSCREEN_CONSOLE_PORT to a URL.
  enableServiceLinks: false
  terminationGracePeriodSeconds: 30
  imagePullSecrets: {{ toJson $values.image.pullSecrets }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "toolscreen.labels" (list $root $component) | nindent 10 }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  volumes:
    - {name: config, configMap: {name: {{ include "toolscreen.name" $root }}}}
    - {name: tmp, emptyDir: {}}
    {{- with $own.tlsSecretName }}
    - {name: tls, secret: {secretName: {{ . | quote }}}}
    {{- end }}
  containers:
    - name: {{ $component }}
      image: "{{ required "image.repository is required" $values.image.repository }}:{{ $values.image.tag | default $root.Chart.AppVersion }}"
      args: [{{ $component }}, --config, /etc/toolscreen/config/{{ $component }}.yaml]
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      resources: {{ toJson $own.resources }}
      volumeMounts:
        - {name: config, mountPath: /etc/toolscreen/config, readOnly: true}
        - {name: tmp, mountPath: /tmp}
        {{- if $own.tlsSecretName }}
        - {name: tls, mountPath: /etc/toolscreen/tls, readOnly: true}
        {{- end }}
      envFrom:
        - secretRef: {name: {{ required (printf "the %s's secretName is required" $component) $own.secretName | quote }}}
      env:
        {{- if eq $component "console" }}
        - {name: XDG_CACHE_HOME, value: /tmp/cache}
        {{- else }}
        - {name: TOOLSCREEN_HTTP_HOST, value: 0.0.0.0}
        - {name: TOOLSCREEN_HTTP_PORT, value: "9464"}
        {{- end }}
        {{- range $name, $value := $values.env }}
        - {name: {{ $name | quote }}, value: {{ $value | quote }}}
        {{- end }}
{{- end -}}
