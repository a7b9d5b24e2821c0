#include "model/export_text.h"

#include <cmath>
#include <limits>
#include <sstream>

#include "model/predict.h"
#include "model/tree_table.h"

namespace weald {
namespace {

// Quoted, with escapes for anything that would break the layout.
std::string quote(const std::string& label) {
  std::string text = "\"";
  for (const char character : label) {
    if (character == '"' || character == '\\' || character == '\n' || character == '\r')
      text += '\\';
    text += character == '\n' ? 'n' : character == '\r' ? 'r' : character;
  }
  return text + '"';
}

std::string condition(const Model& model, const TreeTable& table, size_t node, int64_t child) {
  const size_t feature = table.feature[node];
  const bool left = child == table.left[node];
  std::string text = "x[" + std::to_string(feature) + "]";
  if (!model.schema.names.empty()) {
    const std::string& name = model.schema.names[feature];
    text = name.find_first_of("\"\\\n\r") == std::string::npos ? name : quote(name);
  }
  const double threshold = table.threshold[node];
  if (threshold == std::numeric_limits<double>::infinity())
    return text + (left ? " is present" : " is missing");
  if (std::isnan(threshold)) {
    text += left ? " in {" : " not in {";
    for (const std::string& label : table.left_levels[node])
      text += (text.back() == '{' ? "" : ", ") + quote(label);
    text += '}';
  } else {
    const std::string value = model.schema.value_text(feature, threshold);
    const bool is_level = model.schema.kind_of(feature) == ColumnKind::kOrdered;
    text += (left ? " <= " : " > ") + (is_level ? quote(value) : value);
  }
  return child == table.missing[node] ? text + " or missing" : text;
}

std::string outcome(const Model& model, const TreeTable& table, size_t node) {
  const Outputs scores{.count = model.leaf_width(), .classes = {}};
  const Outputs& outputs = model.is_boosted() ? scores : model.outputs;
  const std::span value(&table.value[node * outputs.width()], outputs.width());
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << (outputs.classifies() ? "class: " : "value: ");
  const std::vector<int64_t> classes =
      outputs.classifies() ? likeliest_classes(outputs, value) : std::vector<int64_t>();
  for (size_t output = 0; output < outputs.count; ++output) {
    text << (output > 0 ? ", " : "");
    if (outputs.classifies()) {
      text << quote(outputs.classes[output][classes[output]]) << " at "
           << value[outputs.first_column(output) + classes[output]];
    } else {
      text << number_text(value[output]);
    }
  }
  text << " (weight " << table.weight[node] << (table.left[node] < 0 ? ")" : ", splits further)");
  return text.str();
}

}  // namespace

std::string export_text(const Model& model, size_t member, size_t max_depth) {
  const TreeTable table(model, member);
  size_t indentation = 0;
  for (const size_t depth : table.depth) indentation += depth <= max_depth ? 8 * depth : 0;
  if (indentation > size_t{1} << 30)
    refuse("the rules of this tree would take more than 1 GB; set max_depth to show its top");
  std::string text;
  const auto add_line = [&](int64_t depth, const std::string& line) {
    for (int64_t i = 0; i < depth; ++i) text += "|   ";
    text += "|--- " + line + "\n";
  };
  for (std::vector<std::pair<int64_t, int64_t>> open{{-1, 0}}; !open.empty();) {
    const auto [parent, node] = open.back();
    open.pop_back();
    if (parent >= 0) add_line(table.depth[parent], condition(model, table, parent, node));
    if (table.left[node] < 0 || static_cast<size_t>(table.depth[node]) == max_depth) {
      add_line(table.depth[node], outcome(model, table, node));
    } else {
      open.emplace_back(node, table.right[node]);
      open.emplace_back(node, table.left[node]);
    }
  }
  return text;
}

}  // namespace weald
