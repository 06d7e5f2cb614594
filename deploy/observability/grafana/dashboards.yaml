apiVersion: 1
providers:
  - name: surfaced
    type: file
    options: { path: /etc/grafana/dashboards }
