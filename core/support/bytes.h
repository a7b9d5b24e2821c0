// Writes and reads little-endian fields. A Writer and a Reader are called alike, so that one
// function can describe a format for both.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/error.h"
#include "support/random.h"

namespace weald {

template <class... Parts>
[[noreturn]] void refuse_damaged(const Parts&... parts) {
  refuse("the model file is damaged: ", parts...);
}

// Any change to one 8-byte word changes it.
inline uint64_t checksum(std::string_view bytes) {
  uint64_t sum = bytes.size();
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
    if (bytes.size() - at >= 8) {
      std::memcpy(&word, &bytes[at], 8);
    } else {
      std::memcpy(&word, &bytes[at], bytes.size() - at);
    }
    sum = (std::rotl(sum, 23) ^ mix(word)) * kGoldenGamma;
  }
  return sum;
}

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

class Writer {
 public:
  template <Number T>
  void operator()(const T& number) {
    raw(&number, sizeof number);
  }
  void operator()(const std::string& text) {
    (*this)(uint64_t{text.size()});
    raw(text.data(), text.size());
  }
  template <class T>
  void operator()(const std::vector<T>& items) {
    (*this)(uint64_t{items.size()});
    if constexpr (Number<T>) {
      raw(items.data(), items.size() * sizeof(T));
    } else {
      for (const T& item : items) (*this)(item);
    }
  }
  void raw(const void* data, size_t size) {
    if (size > 0) bytes.append(static_cast<const char*>(data), size);
  }

  std::string bytes;
};

// Allocates nothing that the remaining bytes could not fill.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <Number T>
  void operator()(T& number) {
    raw(&number, sizeof number);
  }
  void operator()(std::string& text) {
    text.resize(count(1));
    raw(text.data(), text.size());
  }
  template <class T>
  void operator()(std::vector<T>& items) {
    items.resize(count(Number<T> ? sizeof(T) : sizeof(uint64_t)));
    if constexpr (Number<T>) {
      raw(items.data(), items.size() * sizeof(T));
    } else {
      for (T& item : items) (*this)(item);
    }
  }
  void raw(void* data, size_t size) {
    if (size > rest_.size()) refuse_damaged("a field runs past its end");
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  template <class T>
  T get() {
    T value{};
    (*this)(value);
    return value;
  }
  // Reads the length of a list whose items take at least `item_bytes` each.
  size_t count(size_t item_bytes) {
    const auto items = get<uint64_t>();
    if (items > rest_.size() / item_bytes) refuse_damaged("a list runs past its end");
    return items;
  }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace weald
