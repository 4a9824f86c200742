#include "storage/remote/http/s3_client.h"

#include <algorithm>
#include <format>

#include "metasync/text.h"

namespace metasync::lake {
namespace {

/// It goes into a host's name.
bool is_region(std::string_view text) {
  return !text.empty() &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

std::string prefix_of(const std::string& folder) {
  return folder == "/" ? "" : folder.substr(1) + "/";
}

class S3Client final : public Client {
 public:
  explicit S3Client(Bucket bucket) : Client(bucket.access), bucket_(std::move(bucket)) {}

  bool list(const std::string& folder, bool /*with_folders*/, std::string_view after,
            const AddEntry& add) const override {
    const std::string prefix = prefix_of(folder);
    bool exists = prefix.empty();
    std::string next;
    do {
      const char* name = bucket_.has_list_objects_v2 ? "continuation-token" : "marker";
      const std::string first = after.empty() ? "" : start_after(prefix, after);
      const std::string from =
          next.empty() ? first : std::format("&{}={}", name, http::escape(next));
      const std::string asked = next;
      list_page(prefix, "&delimiter=%2F" + from, [&](pugi::xml_node page) {
        const std::string last = add_entries(page, prefix, add);
        exists |= !last.empty();
        next = is_last(page) ? "" : where_next(page, last, asked);
      });
    } while (!next.empty());
    return exists;
  }

  std::optional<FlatPage> list_flat(const std::string& folder,
                                    std::string_view after) const override {
    const std::string prefix = prefix_of(folder);
    FlatPage flat;
    list_page(prefix, start_after(prefix, after), [&](pugi::xml_node page) {
      for (const pugi::xml_node item : page.children("Contents")) {
        flat.paths.push_back(below(prefix, item.child_value("Key")));
      }
      flat.is_last = is_last(page);
    });
    // Not every store that speaks this protocol keeps its keys in order.
    const bool is_in_order =
        std::ranges::is_sorted(flat.paths) && (flat.paths.empty() || flat.paths.front() >= after);
    return is_in_order ? std::optional(std::move(flat)) : std::nullopt;
  }

  std::optional<std::string> read(const std::string& file, ByteRange range) const override {
    const std::uint64_t last = range.offset + std::max<std::uint64_t>(range.length, 1) - 1;
    std::optional<std::string> bytes;
    with_retries(bucket_.retry_time, [&] {
      HttpReply reply = get(http::escape(file, "/"),
                            {.headers = {std::format("Range: bytes={}-{}", range.offset, last)},
                             .content_bytes = range.length});
      if (reply.status == 200 || reply.status == 206) {
        reply.body.erase(0, reply.status == 200 ? range.offset : 0);
        reply.body.resize(std::min(reply.body.size(), range.length));
        bytes = std::move(reply.body);
      } else if (reply.status == 416) {
        bytes.emplace();  // The file ends before the range starts.
      } else if (const AwsError error(reply); error.code != "NoSuchKey") {
        error.raise();
      }
    });
    return bytes;
  }

 private:
  std::string start_after(const std::string& prefix, std::string_view name) const {
    return std::format("&{}={}", bucket_.has_list_objects_v2 ? "start-after" : "marker",
                       http::escape(prefix + std::string(name)));
  }

  static std::string below(const std::string& prefix, const std::string& key) {
    if (!key.starts_with(prefix)) {
      throw Failure(Cause::unknown, std::format("the listing holds the stray key {:?}", key));
    }
    return key.substr(prefix.size());
  }

  /// Returns the greatest key or prefix, or "".
  static std::string add_entries(pugi::xml_node page, const std::string& prefix,
                                 const AddEntry& add) {
    std::string last;
    for (const pugi::xml_node item : page.children()) {
      const bool is_file = std::string_view(item.name()) == "Contents";
      if (is_file || std::string_view(item.name()) == "CommonPrefixes") {
        const std::string key = item.child_value(is_file ? "Key" : "Prefix");
        last = std::max(last, key);
        add({.name = below(prefix, key),
             .size = item.child("Size").text().as_ullong(),
             .modified = is_file ? parse_time(item.child_value("LastModified")) : FileTime()});
      }
    }
    return last;
  }

  static bool is_last(pugi::xml_node page) {
    const std::optional<bool> truncated = text::to_boolean(page.child_value("IsTruncated"));
    if (!truncated) {
      throw Failure(Cause::cut_off, "the listing does not say whether it is whole");
    }
    return !*truncated;
  }

  std::string where_next(pugi::xml_node page, const std::string& last,
                         const std::string& asked) const {
    std::string next =
        page.child_value(bucket_.has_list_objects_v2 ? "NextContinuationToken" : "NextMarker");
    if (next.empty() && !bucket_.has_list_objects_v2) {
      next = last;
    }
    if (next.empty() || next == asked) {
      throw Failure(Cause::cut_off, "the listing does not say where it goes on");
    }
    return next;
  }

  void list_page(const std::string& prefix, const std::string& parameters,
                 const std::function<void(pugi::xml_node)>& visit) const {
    const std::string target = std::format(
        "/?{}prefix={}{}", bucket_.has_list_objects_v2 ? "list-type=2&" : "max-keys=1000&",
        http::escape(prefix), parameters);
    with_retries(bucket_.retry_time, [&] {
      HttpReply reply = get(target, {});
      if (reply.status != 200) {
        AwsError(reply).raise();
      }
      pugi::xml_document document;
      visit(parse_reply(document, reply.body, "ListBucketResult"));
    });
  }

  std::string url_in(const std::string& region) const {
    const std::string host =
        bucket_.endpoint.rest.empty() ? amazon_host("s3", region) : bucket_.endpoint.rest;
    const std::string name = http::escape(bucket_.name);
    return bucket_.path_style ? std::format("{}://{}/{}", bucket_.endpoint.scheme, host, name)
                              : std::format("{}://{}.{}", bucket_.endpoint.scheme, name, host);
  }

  /// One process may read buckets of several regions, and a bucket tells its own in a refusal.
  HttpReply get(const std::string& target, HttpRequest request) const {
    request.wanted_header = "x-amz-bucket-region";
    const auto send_to = [&](const std::string& region) {
      request.url = url_in(region) + target;
      return send_signed(connections_, request, bucket_.route, bucket_.keys(), region, "s3");
    };
    std::unique_lock lock(mutex_);
    const std::string tried = region_;
    lock.unlock();
    HttpReply reply = send_to(tried);
    if (reply.status != 301 && reply.status != 307 && reply.status != 400) {
      return reply;
    }
    const std::string named = AwsError(reply).region;
    if (!is_region(named) || named == tried) {
      return reply;
    }
    lock.lock();
    region_ = named;
    lock.unlock();
    return send_to(named);
  }

  Bucket bucket_;
  mutable Connections connections_;
  mutable std::mutex mutex_;
  mutable std::string region_ = bucket_.region;
};

}  // namespace

std::unique_ptr<Client> make_client(Bucket bucket) {
  return std::make_unique<S3Client>(std::move(bucket));
}

std::string amazon_host(std::string_view service, std::string_view region) {
  const auto is_on = [](const char* name) { return variable(name).boolean().value_or(false); };
  return std::format("{}{}{}.{}.amazonaws.com{}", service,
                     is_on("AWS_USE_FIPS_ENDPOINT") ? "-fips" : "",
                     service == "s3" && is_on("AWS_USE_DUALSTACK_ENDPOINT") ? ".dualstack" : "",
                     http::escape(region), region.starts_with("cn-") ? ".cn" : "");
}

}  // namespace metasync::lake
