# The long-running service. First:
#   kubectl create secret generic metasync --from-literal=token="$(openssl rand -hex 24)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metasync
spec:
  replicas: 1
  selector:
    matchLabels: {app: metasync}
  template:
    metadata:
      labels: {app: metasync}
    spec:
      terminationGracePeriodSeconds: 30  # Longer than drain_timeout.
      automountServiceAccountToken: false
      # A Service named metasync would otherwise put METASYNC_ variables into the pod.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: metasync
          image: metasync:latest
          args: [serve, --config, /etc/metasync/config.yaml, --listen, "0.0.0.0:8080"]
          env:
            - name: METASYNC_TOKEN
              valueFrom: {secretKeyRef: {name: metasync, key: token}}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe: {httpGet: {path: /healthz, port: http}}
          readinessProbe: {httpGet: {path: /readyz, port: http}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/metasync}
            - {name: lake, mountPath: /lake, readOnly: true}
      volumes:
        - {name: config, configMap: {name: metasync}}
        - {name: lake, persistentVolumeClaim: {claimName: lake, readOnly: true}}
---
apiVersion: v1
kind: Service
metadata:
  name: metasync
spec:
  selector: {app: metasync}
  # The page and the metrics matter most while the catalog is down.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8080, targetPort: http}
