{{- if .Values.console.enabled }}
{{- $labels := include "toolscreen.labels" (list . "console") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "toolscreen.name" . }}-console
  labels: {{- $labels | nindent 4 }}
spec:
  # Sign-ins are kept in its memory.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    {{- include "toolscreen.pod" (list . "console" .Values.console) | nindent 4 }}
          ports:
            - {name: http, containerPort: 8642}
          # No page answers without a sign-in.
          startupProbe: {tcpSocket: {port: http}, periodSeconds: 5, failureThreshold: 120}
          livenessProbe: {tcpSocket: {port: http}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "toolscreen.name" . }}-console
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: http, port: 8642, targetPort: http}
{{- end }}
