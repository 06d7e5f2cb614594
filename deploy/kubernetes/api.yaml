apiVersion: apps/v1
kind: Deployment
metadata:
  name: surfaced-api
spec:
  replicas: 2
  selector:
    matchLabels: &api { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: *api
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *api }
      containers:
        - name: surfaced
          args: [api, --listen, "0.0.0.0:3100"]
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 512Mi }
          # Lets the load balancer stop sending here before the listener closes.
          lifecycle:
            preStop: { sleep: { seconds: 5 } }
---
apiVersion: v1
kind: Service
metadata:
  name: surfaced-api
spec:
  selector: { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: surfaced-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: surfaced, app.kubernetes.io/component: api }
