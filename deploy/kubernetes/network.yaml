# Nothing comes in but from namespaces that carry these labels. What goes out is not limited: only
# you know where your Postgres, models and tools are.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: surfaced-metrics
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: surfaced }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { surfaced-metrics: allowed } }
      ports: [{ port: metrics }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: surfaced-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: api }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { surfaced-api: allowed } }
      ports: [{ port: http }]
