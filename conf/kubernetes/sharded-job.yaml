# Syncs every table once, in four pods. Keep the 4 in --shard equal to `completions`.
apiVersion: batch/v1
kind: Job
metadata:
  name: metasync-sharded
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # A Service named metasync would otherwise put METASYNC_ variables into the pod.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: metasync
          image: metasync:latest
          args: [sync, --config, /etc/metasync/config.yaml, --shard, "$(JOB_COMPLETION_INDEX)/4"]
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
