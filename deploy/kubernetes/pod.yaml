# A patch: what every pod has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: surfaced
          image: surfaced
          envFrom:
            - secretRef: { name: surfaced }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: project, mountPath: /etc/surfaced, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: project
          configMap: { name: surfaced-project }
        - name: tmp
          emptyDir: {}
