global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: toolscreen
    # Compose's DNS lists every replica of the service.
    dns_sd_configs: [{names: [worker], type: A, port: 9464, refresh_interval: 15s}]
