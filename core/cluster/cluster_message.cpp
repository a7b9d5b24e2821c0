#include "cluster/cluster_message.h"

#include <bit>

#include "support/error.h"

namespace weald::cluster {
namespace {

enum class MarkForm : uint8_t { kBits, kSetPlaces, kClearPlaces };

// Calls visit(first, word) for each 64 bits, flipped if asked, with none set past the end.
template <class Visit>
void for_each_word(const uint8_t* bits, size_t size, bool flip, const Visit& visit) {
  const uint64_t flipped = flip ? ~uint64_t{0} : 0;
  uint64_t word = 0;
  for (size_t first = 0; first + 64 <= size; first += 64) {
    std::memcpy(&word, bits + (first / 8), sizeof word);
    visit(first, word ^ flipped);
  }
  if (const size_t rest = size % 64; rest > 0) {
    std::memcpy(&word, bits + ((size - rest) / 8), (rest + 7) / 8);
    visit(size - rest, (word ^ flipped) & ((uint64_t{1} << rest) - 1));
  }
}

size_t count_set(const uint8_t* bits, size_t size) {
  size_t count = 0;
  for_each_word(bits, size, false,
                [&](size_t /*first*/, uint64_t word) { count += std::popcount(word); });
  return count;
}

}  // namespace

void refuse_message(const char* fault) { refuse("a message between workers is damaged: ", fault); }

void Outbox::rising(std::span<const uint32_t> numbers) {
  whole(numbers.size());
  uint32_t next = 0;
  for (const uint32_t number : numbers) {
    whole(number - next);
    next = number + 1;
  }
}

void Inbox::rising(size_t end, std::vector<uint32_t>& numbers) {
  for (size_t left = count(), next = 0; left > 0; --left, ++next) {
    next += whole(end);
    expect(next < end, "a place is out of range");
    numbers.push_back(static_cast<uint32_t>(next));
  }
}

void Outbox::marks(const uint8_t* bits, size_t size) {
  const size_t plain = (size + 7) / 8;
  const size_t set = count_set(bits, size);
  const bool flip = 2 * set > size;
  if ((flip ? size - set : set) + 1 < plain) {
    std::vector<uint32_t> places;
    for_each_word(bits, size, flip, [&](size_t first, uint64_t word) {
      for (; word != 0; word &= word - 1)
        places.push_back(static_cast<uint32_t>(first + std::countr_zero(word)));
    });
    const size_t start = bytes.size();
    fixed(flip ? MarkForm::kClearPlaces : MarkForm::kSetPlaces);
    rising(places);
    if (bytes.size() - start <= plain) return;
    bytes.resize(start);
  }
  fixed(MarkForm::kBits);
  bytes.append(bits, bits + plain);
}

size_t Inbox::marks(size_t size, std::vector<uint8_t>& bits) {
  const auto form = static_cast<MarkForm>(whole(static_cast<uint64_t>(MarkForm::kClearPlaces)));
  if (form == MarkForm::kBits) {
    const std::span<const char> plain = take((size + 7) / 8);
    bits.assign(plain.begin(), plain.end());
  } else {
    std::vector<uint32_t> places;
    rising(size, places);
    bits.assign((size + 7) / 8, form == MarkForm::kClearPlaces ? 0xff : 0);
    for (const uint32_t place : places) bits[place / 8] ^= 1U << (place % 8);
  }
  return count_set(bits.data(), size);
}

}  // namespace weald::cluster
