# Someone has cordoned a worker and forgotten it.
---
apiVersion: v1
kind: Node
metadata: {name: worker-0}
spec: {unschedulable: true}
