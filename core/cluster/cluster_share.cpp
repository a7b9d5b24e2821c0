#include "cluster/cluster_share.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "cluster/cluster_store.h"
#include "frame/text_column.h"
#include "frame/views.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald::cluster {
namespace {

Table one_column(std::vector<double> values, std::shared_ptr<const Labels> labels) {
  const auto storage = std::make_shared<const std::vector<double>>(std::move(values));
  Table table = column_table(*storage, std::move(labels));
  table.storage = storage;
  return table;
}

// The classes are the labels that occur, ascending.
Table label_table(std::vector<double> labels, bool classifies) {
  for (size_t row = 0; row < labels.size(); ++row) {
    const double label = labels[row];
    if (std::isnan(label)) refuse("the label is null or NaN in row ", row);
    if (std::isinf(label)) refuse("the label is infinite in row ", row);
    if (classifies && !(label >= 0 && label < kMostClasses && label == std::trunc(label))) {
      refuse("a classifier's labels must be whole numbers from 0 to ", kMostClasses - 1,
             ", but row ", row, " has ", number_text(label));
    }
  }
  if (!classifies) return one_column(std::move(labels), nullptr);
  std::vector<double> positions(static_cast<size_t>(std::ranges::max(labels)) + 1);
  for (const double label : labels) positions[static_cast<size_t>(label)] = 1;
  Labels classes;
  for (size_t label = 0; label < positions.size(); ++label) {
    if (std::exchange(positions[label], static_cast<double>(classes.size())) > 0)
      classes.push_back(std::to_string(label));
  }
  translate_labels<double>(positions, labels.data(), labels.size(), 1);
  return one_column(std::move(labels), std::make_shared<const Labels>(std::move(classes)));
}

// Levels are numbered by first appearance, as in one process.
Schema merge_schemas(std::span<const Slab> slabs, Labels names) {
  Schema schema{.columns = slabs[0].columns, .names = std::move(names), .categories = {}};
  expect(schema.names.empty() || schema.names.size() == schema.columns, "its width is wrong");
  std::set<size_t> text;
  std::map<size_t, std::vector<uint32_t>> rows;  // by column and level
  for (const Slab& slab : slabs) {
    if (slab.columns != schema.columns) {
      refuse("the feature vectors differ in size: some have ", schema.columns,
             " entries, and some ", slab.columns);
    }
    for (const auto& [column, own] : slab.levels) {
      Levels& levels = schema.categories[column];
      std::vector<uint32_t>& counts = rows[column];
      for (size_t i = 0; i < own.labels.size(); ++i) {
        const uint32_t level = levels.add(own.labels[i]);
        counts.resize(levels.labels().size());
        counts[level] += own.rows[i];
      }
      if (own.is_text) text.insert(column);
    }
    for (const auto& [column, kind] : slab.times) schema.scales[column] = {.kind = kind};
  }
  for (auto& [column, levels] : schema.categories) levels.count(rows[column]);
  for (const size_t column : text) {
    const Labels& labels = schema.categories[column].labels();
    if (text_holds_dates(labels)) {
      schema.categories.erase(column);
      schema.scales[column] = {.kind = ColumnKind::kDate};
    } else {
      check_text_categories(labels, describe_column(schema.names, column));
    }
  }
  return schema;
}

}  // namespace

Share::Share(std::vector<std::string> packed, Labels names, bool classifies, bool weighted,
             Network& network) {
  const auto storage = std::make_shared<const std::vector<std::string>>(std::move(packed));
  own.storage = storage;
  Outbox out;
  for (const std::string& bytes : *storage) {
    Inbox in(bytes);
    const Slab& slab = own.slabs.emplace_back(in);
    out.whole(bytes.size());
    slab.write(
        out, [](size_t /*column*/) { return true; },
        [&](size_t column) { return column >= slab.columns; });
  }
  std::ranges::sort(own.slabs, {}, &Slab::place);

  network.charge("labels");
  Mail mail = network.broadcast(out);
  std::vector<Slab> all;
  for (size_t worker = 0; worker < network.size(); ++worker) {
    while (!mail[worker].done()) {
      packed_bytes += mail[worker].whole(SIZE_MAX >> 16);
      const Slab& slab = all.emplace_back(mail[worker]);
      extents.push_back({.place = slab.place, .first_row = 0, .rows = slab.rows, .worker = worker});
      entries += slab.entries;
    }
  }
  if (all.empty()) refuse("the dataset has no rows");
  std::ranges::sort(all, {}, &Slab::place);
  std::ranges::sort(extents, {}, &Extent::place);
  expect(std::ranges::adjacent_find(extents, {}, &Extent::place) == extents.end(),
         "two slabs have one place");
  for (Extent& extent : extents) extent.first_row = std::exchange(rows, rows + extent.rows);
  check_size(rows, all[0].columns);
  schema = merge_schemas(all, std::move(names));

  const ColumnStore store(all, schema);
  std::vector<double> values;
  store.read(schema.columns, values);
  y = label_table(values, classifies);
  if (!weighted) return;
  store.read(schema.columns + 1, values);
  weights = one_column(std::move(values), nullptr);
}

Slabs Share::fetch(const std::function<bool(size_t, size_t)>& wants, Network& network) const {
  std::vector<Outbox> outboxes(network.size());
  for (size_t worker = 0; worker < network.size(); ++worker) {
    const auto keeps = [&](size_t column) {
      return column < schema.columns && wants(worker, column);
    };
    for (const Slab& slab : own.slabs) slab.write(outboxes[worker], keeps, keeps);
  }
  Mail mail = network.exchange(std::move(outboxes));
  Slabs fetched{.slabs = {}, .storage = mail.storage};
  for (const Extent& extent : extents) {
    const Slab& slab = fetched.slabs.emplace_back(mail[extent.worker]);
    expect(slab.place == extent.place && slab.rows == extent.rows && slab.columns == schema.columns,
           "a slab is not the one announced");
  }
  mail.finish();
  return fetched;
}

std::vector<uint32_t> Share::rows_of(size_t worker) const {
  std::vector<uint32_t> numbers;
  for (const Extent& extent : extents) {
    for (size_t i = 0; extent.worker == worker && i < extent.rows; ++i)
      numbers.push_back(static_cast<uint32_t>(extent.first_row + i));
  }
  return numbers;
}

}  // namespace weald::cluster
