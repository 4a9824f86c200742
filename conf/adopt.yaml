# The Hudi tables that a catalog already has: metasync plan --config conf/adopt.yaml
# No entry is created or dropped. docs/runbook.md has the steps.

catalog:
  uris: [thrift://metastore.example.com:9083]

discover:
  - catalog: [sales, "ops.meters_*"]
    exclude: ["tmp_*"]

serve:
  audit_log: /var/log/metasync/audit.jsonl
