{{- $labels := include "toolscreen.labels" (list . "worker") -}}
{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "toolscreen.name" . }}
  labels:
    {{- $labels | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: 15s}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "toolscreen.name" . }}
  labels:
    {{- $labels | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "toolscreen.name" . }}-dashboard
  labels:
    {{- $labels | nindent 4 }}
    grafana_dashboard: "1"
data:
  toolscreen.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
