global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: surfaced
    # A service's name resolves to all of its replicas.
    dns_sd_configs:
      - names: [api, worker]
        type: A
        port: 9464
