apiVersion: 1
providers:
  - {name: toolscreen, type: file, options: {path: /etc/grafana/dashboards}}
