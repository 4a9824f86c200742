#!/bin/sh
# Runs a job once a table's newest commit is in the catalog, and fails if that takes ten minutes.
#
#   METASYNC_METASTORE_URIS=thrift://metastore:9083 wait-then-read.sh sales.trips dbt run
#
# In Airflow, the same step is a task between the writer and its readers:
#
#   write >> BashOperator(
#       task_id="wait_for_trips",
#       bash_command="metasync wait --from-catalog --table sales.trips --timeout 10m",
#   ) >> read
#
# A job that can reach only the service asks that instead:
#
#   curl --fail-with-body -H "Authorization: Bearer $TOKEN" \
#       "http://metasync:8080/v1/tables/sales.trips/wait?timeout=10m"
set -eu

table=$1
shift
metasync wait --from-catalog --table "$table" --timeout "${WAIT_TIMEOUT:-10m}"
exec "$@"
