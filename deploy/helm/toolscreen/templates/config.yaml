apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "toolscreen.name" . }}
  labels: {{- include "toolscreen.labels" (list . "config") | nindent 4 }}
data:
  policy.yaml: {{ kindIs "string" .Values.policy | ternary .Values.policy (toYaml .Values.policy) | toJson }}
  worker.yaml: {{ include "toolscreen.worker.settings" . | toJson }}
  {{- if .Values.console.enabled }}
  console.yaml: {{ include "toolscreen.console.settings" . | toJson }}
  {{- end }}
