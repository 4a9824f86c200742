#pragma once

#include <cstddef>
#include <cstdint>

/// Input past these limits is refused with a LakeError.
namespace metasync::lake {

inline constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

inline constexpr std::uint64_t kMaxPropertiesBytes = 16 * kMebibyte;
/// An instant's file, a file of markers, or a commit in a Delta log.
inline constexpr std::uint64_t kMaxTimelineFileBytes = 2048 * kMebibyte;
/// One text in such a file, if the file is too large to be read whole, or one Delta action.
inline constexpr std::uint64_t kMaxStreamedValueBytes = 64 * kMebibyte;
inline constexpr std::uint64_t kMaxSchemaBytes = 16 * kMebibyte;
inline constexpr std::uint64_t kMaxFooterBytes = 64 * kMebibyte;
/// Past either of these, a table's metadata table is not used. The first is of all its files.
inline constexpr std::uint64_t kMaxFileIndexBytes = 512 * kMebibyte;
inline constexpr std::uint64_t kMaxHFileBlockBytes = 128 * kMebibyte;
/// Columns and the fields, elements, keys and values inside them.
inline constexpr std::size_t kMaxSchemaFields = 100'000;
/// Of types in a schema, values in an instant's file, and folders in a table.
inline constexpr std::size_t kMaxNesting = 64;

}  // namespace metasync::lake
