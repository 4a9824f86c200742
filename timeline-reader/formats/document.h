#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace metasync::lake {

struct AvroType;

/// Bytes that are not what they should be. The catcher knows the file, and adds its name.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value in a JSON or Avro file, read as the file is passed through: call one method, once, or
/// none to skip it. Null reads as empty; any other unexpected type throws Malformed.
class Value {
 public:
  virtual ~Value() = default;

  /// Of an object, record or map.
  virtual void each_member(const std::function<void(std::string_view, Value&)>& visit) = 0;
  virtual void each_item(const std::function<void(Value&)>& visit) = 0;
  /// Valid until the file has been read or, in one that comes in pieces, until the next call.
  [[nodiscard]] virtual std::string_view text() = 0;
  [[nodiscard]] virtual bool flag() = 0;
  [[nodiscard]] virtual std::int64_t integer() = 0;
};

/// Visits the one value of a JSON file. `bytes` may be given more capacity.
void read_json(std::string& bytes, const std::function<void(Value&)>& visit);

[[nodiscard]] bool is_avro(std::string_view bytes);

/// Visits the first record of an Avro container file, read by the file's own schema.
void read_avro(std::string_view bytes, const std::function<void(Value&)>& visit);

/// Visits an instant's metadata, in JSON or Avro. An empty file has none.
inline void read_document(std::string bytes, const std::function<void(Value&)>& visit) {
  if (is_avro(bytes)) {
    read_avro(bytes, visit);
  } else if (!bytes.empty()) {
    read_json(bytes, visit);
  }
}

/// Gives a file's next piece, or "" at its end.
using NextPiece = std::function<std::string()>;

/// These hold one piece of the file at a time. `first` is its first.
void read_json(std::string first, const NextPiece& next, const std::function<void(Value&)>& visit);
void read_avro(std::string_view first, const NextPiece& next,
               const std::function<void(Value&)>& visit);

inline void read_document(const NextPiece& next, const std::function<void(Value&)>& visit) {
  std::string first = next();
  if (is_avro(first)) {
    read_avro(first, next, visit);
  } else if (!first.empty()) {
    read_json(std::move(first), next, visit);
  }
}

/// Visits one value in Avro's binary encoding, with no container around it.
void read_avro_value(std::string_view bytes, const AvroType& type,
                     const std::function<void(Value&)>& visit);

}  // namespace metasync::lake
