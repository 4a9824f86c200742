# Syncs every table each five minutes.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: metasync
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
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
              args: [sync, --config, /etc/metasync/config.yaml]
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
