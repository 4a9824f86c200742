// A struct that we only pass back to its sender. Its C++ is opaque_types.h, which is not
// generated: generated code would drop the fields that it doesn't know.

namespace cpp metasync.wire

struct Opaque {}
