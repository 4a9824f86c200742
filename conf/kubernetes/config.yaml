# What the other manifests mount. They also expect a claim `lake`; for an object store, take that
# volume out and give the root as a URL.
apiVersion: v1
kind: ConfigMap
metadata:
  name: metasync
data:
  config.yaml: |
    catalog:
      uris: [thrift://hive-metastore:9083]
    discover:
      - root: /lake
        database: "{parent}"
        table: "{folder}"
    serve:
      log_format: json
