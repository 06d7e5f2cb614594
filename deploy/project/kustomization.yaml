# The name gets a hash of the files, so that a change to them rolls the pods.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: surfaced-project
    files: [surfaced.toml, reply.txt]
