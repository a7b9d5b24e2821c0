// Loads any bytes as the body of a model file, under a good checksum, and uses what is accepted.
#include <cstdint>
#include <cstring>

#include "forest/impurity_importance.h"
#include "forest/members.h"
#include "forest/neighbours.h"
#include "forest/quantiles.h"
#include "forest/shap.h"
#include "frame/views.h"
#include "model/decision_paths.h"
#include "model/export_text.h"
#include "model/format.h"
#include "model/predict.h"
#include "model/strip.h"
#include "refusable.h"
#include "support/bytes.h"

namespace {

using namespace weald;

constexpr size_t kHeader = 32;

void use(const Model& model) {
  // Results of this size are the file's right, and no fault.
  size_t rows = 0;
  for (const auto& set : model.training_sets) rows += std::min<size_t>(set->rows, 1 << 20);
  if (model.schema.columns > 100 || model.leaf_width() > 100 || rows > 10'000) return;

  static const std::vector<double> kValues = {0, 1, 2, -1, 1e300, NAN, 3, 40, 0.5, 7, 1, 1};
  Table x{.rows = kValues.size(), .columns = {}, .names = {}};
  for (size_t column = 0; column < model.schema.columns; ++column) {
    model.schema.annotate(column, x.columns.emplace_back(column_of(kValues.data())));
  }
  Job job(1);
  refusable([&] { predict(model, x, job); });
  refusable([&] { decision_paths(model, x, job); });
  refusable([&] { shap_values(model, x, job); });
  refusable([&] { forest_weights(model, x, job); });
  refusable([&] { quantiles(model, x, std::vector{0.1, 0.9}, {}, job); });
  refusable([&] { impurity_importance(model); });
  refusable([&] { export_text(model, 0, 10); });
  deserialize(serialize(stripped(model)));
  if (serialized_size(model) != serialize(model).size()) __builtin_trap();
  if (serialize(deserialize(serialize(model))) != serialize(model)) __builtin_trap();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  refusable([&] { deserialize(bytes); });
  if (size < kHeader) return 0;
  const uint64_t fields[] = {size - kHeader, checksum(std::string_view(bytes).substr(kHeader))};
  std::memcpy(&bytes[kHeader - sizeof fields], fields, sizeof fields);
  refusable([&] { use(deserialize(bytes)); });
  return 0;
}
