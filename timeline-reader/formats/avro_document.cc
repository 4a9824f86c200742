#include <cstdint>
#include <format>

#include "formats/document.h"
#include "metasync/lake/avro_schema.h"
#include "metasync/lake/limits.h"

namespace metasync::lake {
namespace {

using enum AvroType::Kind;

constexpr std::string_view kMagic = "Obj\x01";
constexpr std::int64_t kSyncMarkerBytes = 16;
constexpr const char* kDamagedBlock = "its Avro block is damaged";

/// Avro's binary encoding.
class Input {
 public:
  /// With `next`, what is taken is valid until the next call. It must outlive this object.
  explicit Input(std::string_view input, const NextPiece* next = nullptr)
      : rest_(input), next_(next), steps_left_(1024 + (kStepsPerByte * input.size())) {}

  [[nodiscard]] bool comes_in_pieces() const { return next_ != nullptr; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

  std::string_view take(std::int64_t count) {
    const auto size = static_cast<std::uint64_t>(count);
    if (size > rest_.size()) [[unlikely]] {
      fill(size);
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    position_ += size;
    return taken;
  }

  std::int64_t number() {
    std::uint64_t zigzag = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = static_cast<std::uint8_t>(take(1).front());
      zigzag |= (byte & 0x7FU) << shift;
      if (byte < 0x80) {
        return static_cast<std::int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
      }
    }
    throw Malformed("an Avro number has no end");
  }

  std::string_view text() { return take(number()); }

  /// Calls `read_one` for each item of an array or entry of a map.
  template <typename ReadOne>
  void each_in_blocks(const ReadOne& read_one) {
    for (std::int64_t count = number(); count != 0; count = number()) {
      if (count < 0) {
        number();  // A negative count is followed by the block's size.
      }
      for (; count != 0; count += count < 0 ? 1 : -1) {
        read_one();
      }
    }
  }

  /// Nulls and empty records take no bytes, so a small file could hold countless values.
  void count_step() {
    if (steps_left_-- == 0) {
      throw Malformed("the Avro data holds more values than its size allows");
    }
  }

 private:
  static constexpr std::uint64_t kStepsPerByte = 8;

  void fill(std::uint64_t size) {
    while (size > rest_.size()) {
      std::string piece = next_ != nullptr && size <= kMaxStreamedValueBytes ? (*next_)() : "";
      if (piece.empty()) {
        throw Malformed("the Avro data ends too early");
      }
      steps_left_ += kStepsPerByte * piece.size();
      held_ = std::string(rest_) + piece;
      rest_ = held_;
    }
  }

  std::string_view rest_;
  const NextPiece* next_;
  std::string held_;
  std::uint64_t position_ = 0;
  std::uint64_t steps_left_;
};

class AvroValue final : public Value {
 public:
  /// Lets `visit` read the next value, and passes over it if it does not.
  template <typename Visit>
  static void read(Input& input, const AvroType& type, std::size_t depth, const Visit& visit) {
    if (depth > kMaxNesting) {
      throw Malformed(std::format("its values nest over {} deep, which is the limit", kMaxNesting));
    }
    input.count_step();
    if (type.kind == choice) {
      const auto branch = static_cast<std::uint64_t>(input.number());
      if (branch >= type.children.size()) {
        throw Malformed("an Avro union has no such branch");
      }
      read(input, *type.children[branch].type, depth + 1, visit);
      return;
    }
    AvroValue value(input, type, depth);
    visit(value);
    if (!value.was_read_) {
      value.skip();
    }
  }

  void each_member(const std::function<void(std::string_view, Value&)>& visit) override {
    if (type_->kind == record) {
      was_read_ = true;
      for (const AvroType::Child& field : type_->children) {
        read(*input_, *field.type, depth_ + 1, [&](Value& value) { visit(field.name, value); });
      }
    } else if (begin(map)) {
      input_->each_in_blocks([&] {
        std::string_view key = input_->text();
        const std::string held(input_->comes_in_pieces() ? key : "");
        key = input_->comes_in_pieces() ? held : key;
        read_child([&](Value& value) { visit(key, value); });
      });
    }
  }

  void each_item(const std::function<void(Value&)>& visit) override {
    if (begin(array)) {
      input_->each_in_blocks([&] { read_child(visit); });
    }
  }

  std::string_view text() override { return begin(string) ? input_->text() : ""; }

  bool flag() override { return begin(boolean) && input_->take(1).front() != 0; }

  std::int64_t integer() override {
    return begin(type_->kind == int32 ? int32 : int64) ? input_->number() : 0;
  }

 private:
  AvroValue(Input& input, const AvroType& type, std::size_t depth)
      : input_(&input), type_(&type), depth_(depth) {}

  /// False for null.
  bool begin(AvroType::Kind expected) {
    was_read_ = true;
    if (type_->kind != expected && type_->kind != null) {
      throw Malformed("an Avro field is not of the type that Hudi gives it");
    }
    return type_->kind == expected;
  }

  template <typename Visit>
  void read_child(const Visit& visit) {
    read(*input_, *type_->children.front().type, depth_ + 1, visit);
  }

  void skip() {
    switch (type_->kind) {
      case null:
      case choice:
        break;
      case boolean:
        input_->take(1);
        break;
      case int32:
      case int64:
      case enumeration:
        input_->number();
        break;
      case float32:
        input_->take(4);
        break;
      case float64:
        input_->take(8);
        break;
      case bytes:
      case string:
        input_->text();
        break;
      case fixed:
        input_->take(type_->size);
        break;
      case record:
      case map:
        each_member([](std::string_view, Value&) {});
        break;
      case array:
        each_item([](Value&) {});
        break;
    }
  }

  Input* input_;
  const AvroType* type_;
  std::size_t depth_;
  bool was_read_ = false;
};

struct ContainerHeader {
  std::string schema;
  std::string sync_marker;
};

/// Reads up to the size of the first block.
ContainerHeader read_header(Input& file) {
  ContainerHeader header;
  file.take(kMagic.size());
  file.each_in_blocks([&] {
    const std::string key(file.text());
    const std::string_view value = file.text();
    if (key == "avro.schema") {
      header.schema = value;
    } else if (key == "avro.codec" && value != "null") {
      throw Malformed(std::format("it is compressed with {:?}, which Hudi does not do", value));
    }
  });
  header.sync_marker = file.take(kSyncMarkerBytes);
  if (file.number() < 1) {
    throw Malformed(kDamagedBlock);
  }
  return header;
}

}  // namespace

bool is_avro(std::string_view bytes) { return bytes.starts_with(kMagic); }

void read_avro(std::string_view bytes, const std::function<void(Value&)>& visit) {
  Input file(bytes);
  const ContainerHeader header = read_header(file);
  Input block(file.text());
  if (file.take(kSyncMarkerBytes) != header.sync_marker) {
    throw Malformed(kDamagedBlock);
  }
  const AvroSchema schema(header.schema);
  AvroValue::read(block, schema.root(), 0, visit);
}

void read_avro(std::string_view first, const NextPiece& next,
               const std::function<void(Value&)>& visit) {
  Input file(first, &next);
  const ContainerHeader header = read_header(file);
  const auto size = static_cast<std::uint64_t>(file.number());
  const std::uint64_t start = file.position();
  const AvroSchema schema(header.schema);
  AvroValue::read(file, schema.root(), 0, visit);
  if (file.position() - start != size || file.take(kSyncMarkerBytes) != header.sync_marker) {
    throw Malformed(kDamagedBlock);
  }
}

void read_avro_value(std::string_view bytes, const AvroType& type,
                     const std::function<void(Value&)>& visit) {
  Input input(bytes);
  AvroValue::read(input, type, 0, visit);
}

}  // namespace metasync::lake
