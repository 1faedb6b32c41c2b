image:
  # Required: where you pushed the image built from deploy/Dockerfile.
  repository: ""
  # Empty: the chart's appVersion.
  tag: ""
  pullSecrets: []

# Required: an existing Secret whose entries become variables. It holds TOOLSCREEN_KEY, and any
# TOOLSCREEN_SASL_USERNAME and TOOLSCREEN_SASL_PASSWORD. Restart the workers after changing it.
secretName: ""

# An existing Secret to mount at /etc/toolscreen/tls, for the settings tls_ca, tls_cert and tls_key.
tlsSecretName: ""

# Any setting in docs/operations.md but the secret ones. A change restarts the pods.
settings:
  # Required.
  broker: ""

# The policy's text: --set-file policy=policy.yaml. A change restarts nothing.
policy: |
  mode: enforce

# Further variables for every pod, such as OTEL_EXPORTER_OTLP_ENDPOINT.
env: {}

# More than the results topic has partitions would stand idle.
replicas: 2

# For one screening process. A worker adds a second for large results, and one more while a new policy loads.
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {cpu: "2", memory: 2Gi}

serviceAccountName: ""
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []

# Scaling on lag. Needs KEDA, and a Prometheus that scrapes the workers.
autoscaling:
  enabled: false
  prometheusUrl: ""
  minReplicas: 2
  maxReplicas: 4
  lagPerWorker: 1000

monitoring:
  # A PodMonitor, and the alerts as a PrometheusRule. Needs the Prometheus Operator.
  enabled: false
  # Those that your Prometheus selects by.
  labels: {}
  # The dashboard, as a ConfigMap for Grafana's sidecar.
  dashboard: false

# The review console. It can open sealed originals, so put a sign-in proxy in front of it, or use a port forward.
console:
  enabled: false
  # Required: as secretName, with the same key but the reviewer's Kafka user.
  secretName: ""
  tlsSecretName: ""
  # On top of `settings`. Behind a proxy, add console_identity_header and console_trusted_proxies.
  settings:
    console_url: http://localhost:8642
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {cpu: "1", memory: 1Gi}
