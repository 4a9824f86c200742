openapi: 3.1.0
info:
  title: metasync
  version: "1"
  description: The routes of `metasync serve`. Later releases may add fields and values.
security:
  - bearer: []
  - callbackKey: []
paths:
  /v1/commits:
    post:
      summary: Take Hudi's commit event, and sync the table that it names
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [basePath]
              properties:
                basePath: {type: string, maxLength: 4096, description: The only field that is read}
      responses:
        "202": {$ref: "#/components/responses/Status"}
        "400": {$ref: "#/components/responses/Error", description: The body is no commit event}
        "404": {$ref: "#/components/responses/Error", description: The path is none of the tables}
        "413": {$ref: "#/components/responses/Error", description: The body is over the limit}
        "503": {$ref: "#/components/responses/Error", description: The service is stopping}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables:
    get:
      summary: The tables of this process's shard, and what ails the service
      parameters:
        - {name: q, in: query, schema: {type: string}, description: Words that its names or path must all have}
        - {name: status, in: query, schema: {type: string}, description: "Statuses, with commas between them"}
        - {name: order, in: query, schema: {enum: [path, status], default: path}, description: "With status, the most pressing is first"}
        - {name: offset, in: query, schema: {type: integer, default: 0}}
        - {name: limit, in: query, schema: {type: integer}, description: By default there is none}
      responses:
        "200":
          description: From memory, with no call to the lake or the catalog
          content:
            application/json:
              schema:
                type: object
                required: [tables, time, matching, totals, longest_lag_seconds, catalogs, search_errors,
                           config_error]
                properties:
                  time: {type: string, format: date-time}
                  matching: {type: integer, description: Before offset and limit}
                  totals: {type: object, additionalProperties: {type: integer}, description: All tables by status}
                  longest_lag_seconds: {type: number}
                  tables: {type: array, items: {$ref: "#/components/schemas/Table"}}
                  catalogs:
                    type: array
                    items:
                      type: object
                      required: [name, error]
                      properties:
                        name: {type: string}
                        error: {type: [string, "null"], description: Null unless it is down}
                  search_errors: {type: array, items: {type: string}}
                  config_error: {type: [string, "null"], description: Why the last reload was refused}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: One table, with its last ten runs
      responses:
        "200":
          description: The latest run is first
          content:
            application/json:
              schema:
                allOf: [$ref: "#/components/schemas/Table"]
                required: [runs, last_drift]
                properties:
                  last_drift:
                    description: What this process last found. Each kind of change is cut to ten.
                    oneOf:
                      - type: "null"
                      - allOf: [$ref: "#/components/schemas/Counts"]
                        required: [found_at, changes]
                        properties:
                          found_at: {type: string, format: date-time}
                          changes: {$ref: "#/components/schemas/Changes"}
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/timeline:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: The active timeline, read from the lake now
      responses:
        "200":
          description: In order of time
          content:
            application/json:
              schema:
                type: object
                required: [timeline]
                properties:
                  timeline: {type: array, items: {$ref: "#/components/schemas/Instant"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/markers:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: The unfinished writes and their markers, read from the lake now
      responses:
        "200":
          description: In order of time
          content:
            application/json:
              schema:
                type: object
                required: [unfinished_writes]
                properties:
                  unfinished_writes:
                    type: array
                    items:
                      allOf: [$ref: "#/components/schemas/Instant"]
                      required: [markers]
                      properties:
                        markers:
                          type: array
                          items:
                            type: object
                            required: [file, type]
                            properties: {file: {type: string}, type: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/plan:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: What a sync would do now; after drift was found, what a repair would do
      responses:
        "200":
          description: As `metasync plan --json`, with each list of partitions cut to 100
          content:
            application/json:
              schema:
                allOf: [$ref: "#/components/schemas/Plans"]
                required: [approval]
                properties:
                  approval:
                    description: If a change is withheld, the plans that an approval would apply
                    oneOf:
                      - type: "null"
                      - allOf: [$ref: "#/components/schemas/Plans"]
                        required: [id, kinds]
                        properties:
                          id: {type: string}
                          kinds: {type: array, items: {enum: [move, mass_drop, recreate]}}
        "503": {$ref: "#/components/responses/Error", description: The catalog is down or busy}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/wait:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      summary: Answer once a commit is in the catalog. Up to 200 callers may wait at once.
      parameters:
        - {name: commit, in: query, schema: {type: string}, description: "Hudi's instant time or Delta's version. By default the newest"}
        - {name: timeout, in: query, schema: {type: string, default: 1m}, description: Up to 1h}
      responses:
        "200":
          description: It is there
          content:
            application/json:
              schema:
                type: object
                required: [status, commit]
                properties: {status: {const: synced}, commit: {type: [string, "null"]}}
        "504": {$ref: "#/components/responses/Error", description: The time is over}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/sync:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Sync the table now
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/compare:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Compare it in full now. Drift is mended unless repair is off.
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/repair:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Compare it in full, and mend it even if repair is off
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/approve:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Apply a withheld change once, if the plan is still the one that was shown
      parameters:
        - {name: plan, in: query, required: true, schema: {type: string}, description: The approval's id}
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/pause:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Stop syncing it, until it is resumed or the service restarts
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{id}/resume:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      summary: Sync it again
      responses:
        "202": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /v1/history:
    get:
      summary: The longest lag and the changes of the last hour
      responses:
        "200":
          description: The oldest sample is first
          content:
            application/json:
              schema:
                type: object
                required: [step_seconds, samples]
                properties:
                  step_seconds: {type: integer}
                  samples:
                    type: array
                    items:
                      allOf: [$ref: "#/components/schemas/Counts"]
                      required: [time, longest_lag_seconds]
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
  /readyz:
    get:
      summary: Whether it has found its tables, reaches its catalogs and is not stopping
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "503": {$ref: "#/components/responses/Status"}
  /metrics:
    get:
      summary: Prometheus metrics
      responses:
        "200": {description: The text format, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /:
    get:
      summary: The console, which asks for the token
      security: []
      responses:
        "200": {description: The page, content: {text/html: {}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    callbackKey: {type: apiKey, in: header, name: HUDI-CALLBACK-KEY}
  parameters:
    Id:
      name: id
      in: path
      required: true
      schema: {type: string}
      description: >-
        The table's id, or database.table for it or one of its entries. If that name is in several
        catalogs, add ?target= with the name of one.
  responses:
    Status:
      description: A word or a reason
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {type: string}}}
    Error:
      description: >-
        400 for a bad parameter, 401 with no token or a wrong one, 403 for a stranger's Host or
        Origin, 404 for an unknown table, 409 for a paused table, a plan that has changed or an
        ambiguous name, 429 over the rate, 500 if the audit log can't be written, and 502 if the
        table can't be read
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
  schemas:
    Table:
      type: object
      required: [id, database, table, entries, base_path, status, lag_seconds, last_commit,
                 last_commit_at, last_synced, looked_at, compared_at, drift, watched, error, cause,
                 remedy, last_error, last_error_at]
      properties:
        id: {type: string, description: "Stays while its path, configured name and catalog do"}
        database: {type: [string, "null"]}
        table: {type: [string, "null"], description: With no _ro or _rt}
        entries:
          type: array
          items: {type: string}
          description: Each catalog entry as database.table. Empty until this process has synced it.
        base_path: {type: string}
        format: {enum: [hudi, delta, null], description: Null while the table can't be read}
        target:
          type: [string, "null"]
          description: The catalog's name, if the table goes to several. Each has its own id.
        status:
          enum: [failed, drift, behind, waiting, gone, paused, dropped, unregistered, current, skipped]
          description: docs/console.md explains each.
        lag_seconds:
          type: number
          description: >-
            Since an unsynced change was seen or a poll was due. For a table that fails, since the
            commit that it lacks.
        last_commit: {type: [string, "null"]}
        last_commit_at: {type: [string, "null"], format: date-time}
        last_synced: {type: [string, "null"], description: Null until this process has read its entry}
        compared_at: {type: [string, "null"], format: date-time, description: The last full comparison}
        drift: {type: boolean, description: That comparison found drift which still stands}
        looked_at: {type: [string, "null"], format: date-time}
        watched: {type: boolean, description: Whether inotify watches its timeline}
        error: {type: [string, "null"], description: Of the last sync or the last full comparison}
        cause: {type: [string, "null"], description: "The error's first sentence, with short paths"}
        remedy: {type: [string, "null"], description: The rest of the error}
        last_error: {type: [string, "null"]}
        last_error_at: {type: [string, "null"], format: date-time}
    Counts:
      type: object
      required: [columns_added, partitions_added, partitions_updated, partitions_dropped]
      properties:
        columns_added: {type: integer}
        partitions_added: {type: integer}
        partitions_updated: {type: integer}
        partitions_dropped: {type: integer}
    Changes:
      description: As in the audit log. The catalog has `before`, and the lake gives `after`.
      type: array
      items: {type: object, required: [part, name, before, after]}
    Plans:
      type: object
      required: [tables, changes]
      properties:
        tables:
          type: array
          items:
            allOf: [$ref: "#/components/schemas/Counts"]
            required: [database, table, status, drift, changes, refusals, warnings, error]
        changes: {$ref: "#/components/schemas/Changes"}
    Run:
      description: The counts are summed over the table's views. per_entry has the most of any one.
      allOf: [$ref: "#/components/schemas/Counts"]
      required: [kind, trigger, began, seconds, status, per_entry, error, cause]
      properties:
        per_entry: {$ref: "#/components/schemas/Counts"}
        kind: {enum: [sync, verify, repair]}
        trigger: {enum: [request, callback, kafka, inotify, catalog, retry, config, poll, verify]}
        began: {type: string, format: date-time}
        seconds: {type: number}
        status: {enum: [created, updated, unchanged, skipped, drift, failed]}
        error: {type: [string, "null"]}
    Instant:
      type: object
      required: [time, action, state, completion]
      properties:
        time: {type: string, description: "For Delta, the version in 20 digits"}
        action: {type: string, description: "For Delta, the operation"}
        state: {enum: [requested, inflight, completed]}
        completion: {type: [string, "null"]}
        at: {type: string, format: date-time, description: "In a timeline, when it reached its state"}
