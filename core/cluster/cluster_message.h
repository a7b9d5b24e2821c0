// What workers say to each other. Whole numbers take as few bytes as they need. A message is
// checked as it is read: a field past its end or out of its range is refused.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weald::cluster {

[[noreturn]] void refuse_message(const char* fault);

inline void expect(bool holds, const char* fault) {
  if (!holds) refuse_message(fault);
}

class Outbox {
 public:
  void whole(uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
    bytes.push_back(static_cast<char>(number));
  }
  template <class T>
  void fixed(T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void text(std::string_view content) {
    whole(content.size());
    bytes.append(content);
  }
  // Numbers that rise strictly, as gaps.
  void rising(std::span<const uint32_t> numbers);
  // A bit for each of `size` rows: as they are, or as the places of the rarer bit if that is less.
  void marks(const uint8_t* bits, size_t size);

  std::string bytes;
};

// Views bytes that it does not own.
class Inbox {
 public:
  explicit Inbox(std::string_view bytes) : rest_(bytes) {}

  uint64_t whole(uint64_t most) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = fixed<uint8_t>();
      expect(shift < 64, "a number is too long");
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    expect(number <= most, "a number is out of range");
    return number;
  }
  template <class T>
  T fixed() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::span<const char> take(size_t size) {
    expect(size <= rest_.size(), "a field runs past its end");
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }
  // The length of a list whose items take a byte or more.
  size_t count() { return whole(rest_.size()); }
  std::string_view text() {
    const std::span<const char> taken = take(count());
    return {taken.data(), taken.size()};
  }
  // Appends numbers that are all below `end`.
  void rising(size_t end, std::vector<uint32_t>& numbers);
  // Returns how many are set.
  size_t marks(size_t size, std::vector<uint8_t>& bits);

  bool done() const { return rest_.empty(); }

 private:
  std::span<const char> rest_;
};

}  // namespace weald::cluster
