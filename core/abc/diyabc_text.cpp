#include "abc/diyabc_text.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "support/files.h"

namespace weald::abc {
namespace {

constexpr size_t kQuotedBytes = 40;

bool continues(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) == 0x80; }

// The length of the character at the start, or 0 if it is a control character or not UTF-8.
size_t character_size(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size < 2 || size > std::min<size_t>(4, bytes.size())) return 0;
  uint32_t code = lead & (0x7fU >> size);
  for (const char byte : bytes.substr(1, size - 1)) {
    if (!continues(byte)) return 0;
    code = (code << 6) | (byte & 0x3f);
  }
  constexpr uint32_t kLeast[] = {0xa0, 0x800, 0x10000};
  return code >= kLeast[size - 2] && code <= 0x10ffff && (code >> 11) != (0xd800 >> 11) ? size : 0;
}

void check_text(std::string_view bytes, const std::string& name) {
  if (bytes.find('\0') != std::string_view::npos)
    refuse_file(name, "is a binary or UTF-16 file; it must be plain text, saved as UTF-8");
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t size = character_size(bytes);
    const auto byte = static_cast<uint8_t>(bytes[0]);
    constexpr std::string_view kDigits = "0123456789abcdef";
    if (size == 0) text += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    text += bytes.substr(0, size);
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return text;
}

std::vector<Line> split_lines(std::string_view bytes, const std::string& name) {
  check_text(bytes, name);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::vector<Line> lines;
  for (size_t number = 1; !bytes.empty();) {
    const size_t size = std::min(bytes.find_first_of(" \t\r\n"), bytes.size());
    if (size > 0) {
      if (lines.empty() || lines.back().number != number) lines.push_back({number, {}});
      lines.back().words.push_back(printable(bytes.substr(0, size)));
    } else if (bytes[0] == '\n' || (bytes[0] == '\r' && !bytes.starts_with("\r\n"))) {
      ++number;
    }
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return lines;
}

std::string read_text(const std::filesystem::path& path) {
  check_text(read_file(path, 4096), path.string());
  return read_file(path);
}

std::string quote_word(const std::string& word) {
  if (word.size() <= kQuotedBytes) return "'" + word + "'";
  size_t size = kQuotedBytes;
  while (continues(word[size])) --size;
  return std::string("'").append(word, 0, size).append("...'");
}

void check_distinct(const Labels& names, const std::string& file) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second)
      refuse_file(file, "has more than one column named ", quote_word(name));
  }
}

}  // namespace weald::abc
