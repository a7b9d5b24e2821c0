#include "abc/abc_folds.h"

#include "abc/abc_columns.h"
#include "support/random.h"

namespace weald::abc {

Folds split_into_folds(const Table& table, size_t statistics, Job& job) {
  const std::vector<uint64_t> hashes = hash_rows(table, statistics, job);
  Folds folds;
  for (uint32_t row = 0; row < table.rows; ++row) folds[mix(hashes[row]) % kFolds].push_back(row);
  return folds;
}

}  // namespace weald::abc
