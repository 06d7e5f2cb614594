apiVersion: apps/v1
kind: Deployment
metadata:
  name: surfaced-worker
spec:
  replicas: 3
  selector:
    matchLabels: &worker { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: *worker
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *worker }
      containers:
        - name: surfaced
          args: [worker, --listen, "0.0.0.0:3100"]
          # Enough for the default concurrency, with Codex too.
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1536Mi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: surfaced-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: worker }
