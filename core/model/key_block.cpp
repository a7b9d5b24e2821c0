#include "model/key_block.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace weald {

template <class T>
void KeyBlock::add(const Schema& schema, const RowBlock& block, uint32_t* keys) {
  uint32_t missing = 0;
  uint32_t rounded = 0;
  const auto convert = [&](const char* values, size_t count, auto step, uint32_t* __restrict out) {
    for (size_t i = 0; i < count; ++i) {
      T value;
      std::memcpy(&value, values + (static_cast<ptrdiff_t>(i) * step), sizeof value);
      out[i] = key_at_or_below<float>(value);
      missing |= static_cast<uint32_t>(std::isnan(value));
      rounded |= static_cast<uint32_t>(std::islessgreater(T{static_cast<float>(value)}, value));
    }
  };
  for (size_t row = 0; row < block.rows; ++row, keys += width) {
    const char* values = block.data + (static_cast<ptrdiff_t>(row) * block.row_stride);
    if (block.column_stride == sizeof(T)) {
      convert(values, width, std::integral_constant<ptrdiff_t, sizeof(T)>(), keys);
    } else {
      convert(values, width, block.column_stride, keys);
    }
  }
  keys -= block.rows * width;
  for (const auto& [column, levels] : schema.categories) {
    for (size_t row = 0; row < block.rows; ++row) {
      const double level = block.at(row, column);
      keys[(row * width) + column] =
          std::isnan(level) ? kMissingLevelKey : static_cast<uint32_t>(level + kFirstLevelKey);
    }
  }
  any_missing |= missing != 0;
  any_rounded |= rounded != 0;
}

void KeyBlock::read(const Schema& schema, const RowSource& source, size_t first_row, size_t rows) {
  constexpr size_t kPartBytes = size_t{128} << 10;
  first = first_row;
  width = schema.columns;
  any_missing = any_rounded = false;
  uint32_t* keys = keys_.reserve(rows * width);
  const size_t part = std::clamp<size_t>(kPartBytes / source.row_bytes(), 1, source.most_rows());
  for (size_t done = 0; done < rows; done += part) {
    const RowBlock block = source.block(first + done, std::min(part, rows - done), memory_);
    if (block.is_float) {
      add<float>(schema, block, keys + (done * width));
    } else {
      add<double>(schema, block, keys + (done * width));
    }
  }
}

}  // namespace weald
