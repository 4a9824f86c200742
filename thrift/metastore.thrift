// The Hive Metastore calls that we make. Each exists in Hive 2.3, 3.1 and 4, unless marked.
//
// Only method names, field ids and types are on the wire, so the other names are ours.
// An alteration replaces a whole database, table or partition. These therefore list every field up
// to Hive 4, all optional, so that what a server left out goes back left out.

include "opaque.thrift"

namespace cpp metasync.wire.hms

typedef map<string, string> Parameters

struct Column {
  1: optional string name
  2: optional string type
  3: optional string comment
}

struct Serde {
  1: optional string name
  2: optional string library
  3: optional Parameters parameters
  4: optional string description
  5: optional string serializer
  6: optional string deserializer
  7: optional i32 kind
}

struct Storage {
  1: optional list<Column> columns
  2: optional string location
  3: optional string input_format
  4: optional string output_format
  5: optional bool compressed
  6: optional i32 buckets
  7: optional Serde serde
  8: optional list<string> bucket_columns
  9: optional list<opaque.Opaque> sort_columns
  10: optional Parameters parameters
  11: optional opaque.Opaque skew
  12: optional bool in_subfolders
}

struct Table {
  1: optional string name
  2: optional string database
  3: optional string owner
  4: optional i32 created
  5: optional i32 accessed
  6: optional i32 retention
  7: optional Storage storage
  8: optional list<Column> partition_keys
  9: optional Parameters parameters
  10: optional string view_text
  11: optional string expanded_view_text
  12: optional string type
  13: optional opaque.Opaque privileges
  14: optional bool temporary
  15: optional bool rewrites
  16: optional opaque.Opaque view_sources
  17: optional string catalog
  18: optional i32 owner_type
  19: optional i64 write_id
  20: optional bool statistics_valid
  21: optional opaque.Opaque statistics
  22: optional i8 access
  23: optional list<string> needed_to_read
  24: optional list<string> needed_to_write
  25: optional i64 id
  26: optional opaque.Opaque files
  27: optional opaque.Opaque dictionary
  28: optional i64 transaction
}

struct Partition {
  1: optional list<string> values
  2: optional string database
  3: optional string table
  4: optional i32 created
  5: optional i32 accessed
  6: optional Storage storage
  7: optional Parameters parameters
  8: optional opaque.Opaque privileges
  9: optional string catalog
  10: optional i64 write_id
  11: optional bool statistics_valid
  12: optional opaque.Opaque statistics
  13: optional opaque.Opaque files
}

struct Database {
  1: optional string name
  2: optional string description
  3: optional string location
  4: optional Parameters parameters
  5: optional opaque.Opaque privileges
  6: optional string owner
  7: optional i32 owner_type = 1  // A user.
  8: optional string catalog
  9: optional i32 created
  10: optional string managed_location
  11: optional i32 kind
  12: optional string connector
  13: optional string remote_name
}

struct Context {
  1: Parameters properties
}

struct CatalogRequest {
  1: string name
}

struct Abilities {
  1: list<i32> values = [2]  // Without this, Hive 3 won't show an insert-only table.
}

struct TableRequest {
  1: string database
  2: string table
  3: Abilities abilities
  4: optional string catalog
}

struct TableReply {
  1: required Table table
}

struct TablesRequest {
  1: string database
  2: list<string> tables
  3: Abilities abilities
  4: optional string catalog
}

// Of a Storage and a Table, only what says where the table is.
struct StorageLocation {
  2: optional string location
  7: optional Serde serde
}

struct TableLocation {
  1: optional string name
  7: optional StorageLocation storage
}

struct TablesReply {
  1: list<TableLocation> tables
}

struct GrantObject {
  1: i32 kind  // 3 is a table, and 5 a column.
  2: string database
  3: string table
  5: optional string column
  6: optional string catalog
}

// Principals' types are 1 for a user, 2 for a role and 3 for a group.
struct Privilege {
  1: string name
  2: i32 created
  3: optional string grantor
  4: optional i32 grantor_type
  5: bool grant_option
}

struct Grant {
  1: GrantObject object
  2: string principal
  3: i32 principal_type
  4: Privilege privilege
  5: optional string authorizer  // From Hive 3.
}

struct Grants {
  1: list<Grant> grants
}

struct GrantRequest {
  1: i32 kind = 1  // To grant, not to revoke.
  2: Grants grants
}

struct AddRequest {
  1: string database
  2: string table
  3: list<Partition> partitions
  4: bool skip_existing = true
  5: bool want_result = false
  6: optional string catalog
}

struct PartitionNames {
  1: list<string> names
}

struct DropRequest {
  1: string database
  2: string table
  3: PartitionNames partitions
  4: bool delete_data = false
  5: bool skip_missing = true
  8: bool want_result = false
  9: optional string catalog
}

struct EventRequest {
  1: i64 after
  2: i32 most
}

struct Event {
  1: i64 id
  3: string type
  4: string database
  5: string table
  6: string message
  7: string format
  8: string catalog  // From Hive 3.
}

struct Events {
  1: list<Event> events
}

struct EventId {
  1: i64 id
}

// A reply whose fields we don't need.
struct Unread {}

// Hive's AlreadyExistsException.
exception Exists { 1: string message }
// NoSuchObjectException and UnknownDBException.
exception Missing { 1: string message }
// InvalidObjectException and InvalidOperationException.
exception Invalid { 1: string message }
// MetaException: anything else, perhaps after the change was committed.
exception Failed { 1: string message }

// A `database` argument names another catalog's database as "@catalog#database".
service Metastore {
  list<string> set_ugi(1: string user, 2: list<string> groups) throws (1: Failed failed)

  // The server's own value of a setting.
  string get_config_value(1: string key, 2: string fallback) throws (1: Invalid barred)
  // The few settings that a client may change, for its own connection.
  string getMetaConf(1: string key) throws (1: Failed failed)
  void setMetaConf(1: string key, 2: string value) throws (1: Failed failed)

  // From Hive 3.
  Unread get_catalog(1: CatalogRequest request) throws (1: Missing missing, 2: Failed failed)

  // From Hive 4.
  list<string> get_dataconnectors() throws (1: Failed failed)

  // From Hive 3 on, a server refuses these to a user who may not act for others.
  EventId get_current_notificationEventId()
  Events get_next_notification(1: EventRequest request)

  // The pattern is "*", or "@catalog#*".
  list<string> get_databases(1: string pattern) throws (1: Failed failed)
  list<string> get_all_tables(1: string database) throws (1: Failed failed)

  Database get_database(1: string database) throws (1: Missing missing, 2: Failed failed)
  void create_database(1: Database database)
    throws (1: Exists exists, 2: Invalid invalid, 3: Failed failed)
  void alter_database(1: string database, 2: Database altered)
    throws (1: Failed failed, 2: Missing missing)

  TablesReply get_table_objects_by_name_req(1: TablesRequest request)
    throws (1: Failed failed, 2: Invalid invalid, 3: Missing missing)
  TableReply get_table_req(1: TableRequest request) throws (1: Failed failed, 2: Missing missing)
  void create_table(1: Table table)
    throws (1: Exists exists, 2: Invalid invalid, 3: Failed failed, 4: Missing missing)
  void alter_table_with_environment_context(
    1: string database, 2: string table, 3: Table altered, 4: Context context)
    throws (1: Invalid invalid, 2: Failed failed)
  void drop_table(1: string database, 2: string table, 3: bool delete_data)
    throws (1: Missing missing, 2: Failed failed)

  // With no principal, which would be fields 1 and 2, it gives everyone's.
  list<Grant> list_privileges(3: GrantObject object) throws (1: Failed failed)
  // Hive 2.3 hangs up if one is already granted.
  Unread grant_revoke_privileges(1: GrantRequest request) throws (1: Failed failed)

  // Hive 2.3 sends any failure as field 1, where later versions mean a missing table.
  list<string> get_partition_names(1: string database, 2: string table, 3: i16 most)
    throws (1: Missing missing, 2: Failed failed)
  list<Partition> get_partitions_by_names(1: string database, 2: string table, 3: list<string> names)
    throws (1: Failed failed, 2: Missing missing, 3: Invalid invalid)
  Unread add_partitions_req(1: AddRequest request)
    throws (1: Invalid invalid, 2: Exists exists, 3: Failed failed)
  void alter_partitions_with_environment_context(
    1: string database, 2: string table, 3: list<Partition> partitions, 4: Context context)
    throws (1: Invalid invalid, 2: Failed failed)
  Unread drop_partitions_req(1: DropRequest request) throws (1: Missing missing, 2: Failed failed)
}
