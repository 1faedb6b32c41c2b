{{- if .Values.autoscaling.enabled }}
{{- $worker := printf "%s-worker" (include "toolscreen.name" .) }}
{{- if lt (int .Values.autoscaling.minReplicas) 1 }}
{{- fail "autoscaling.minReplicas must be at least 1: the workers report the lag" }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $worker }}
  labels: {{- include "toolscreen.labels" (list . "worker") | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $worker }}}
  minReplicaCount: {{ .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ .Values.autoscaling.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "autoscaling.prometheusUrl is required" .Values.autoscaling.prometheusUrl | quote }}
        query: sum(max by (topic, partition) (toolscreen_lag{namespace="{{ .Release.Namespace }}", pod=~"{{ $worker }}-.*"}))
        threshold: {{ int .Values.autoscaling.lagPerWorker | quote }}
{{- end }}
