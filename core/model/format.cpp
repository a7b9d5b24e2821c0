#include "model/format.h"

#include <algorithm>

#include "model/format_schema.h"
#include "model/strip.h"
#include "model/validate.h"
#include "support/bytes.h"
#include "support/files.h"

namespace weald {
namespace {

constexpr std::string_view kMagic = "\x89WEALD\r\n";
constexpr size_t kHeaderBytes = 32;  // the magic, the version, the body's length and its checksum
constexpr size_t kSplitBytes = 12;   // the rest of a Split follows from the flags

// `Io` is a Writer, with const arguments, or a Reader.
template <class Io, class T>
void tree_arrays(Io& io, T& tree) {
  io(tree.gains);
  io(tree.levels);
  io(tree.leaf_values);
  io(tree.leaf_weights);
  io(tree.entry_columns);
  io(tree.entry_values);
  io(tree.members.starts);
  io(tree.members.rows);
  io(tree.members.counts);
  io(tree.members.weights);
  io(tree.gain_exponent);
  io(tree.weight_exponent);
}

template <class Io, class T>
void plan_fields(Io& io, uint64_t version, T& plan) {
  io(plan.rows);
  io(plan.draws);
  io(plan.replace);
  io(plan.groups);
  io(plan.chances);
  io(plan.chosen);
  if (version >= 2) io(plan.stripped);
}

template <class Io, class T>
void training_set_fields(Io& io, uint64_t version, T& set) {
  io(set.rows);
  io(set.fingerprint);
  io(set.responses);
  if (version >= 2) io(set.x_fingerprint);
}

template <class Io, class T>
void model_fields(Io& io, uint64_t version, T& model) {
  io(model.kind);
  io(model.schema.columns);
  io(model.schema.names);
  io(model.outputs.count);
  io(model.outputs.classes);
  io(model.class_types);
  io(model.out_of_bag.predictions);
  io(model.out_of_bag.score);
  io(model.out_of_bag.unscored_rows);
  if (version >= 2) io(model.out_of_bag.bias);
  io(model.out_of_bag.scaled_errors);
  io(model.out_of_bag.spread_floor);
  io(model.out_of_bag.least_response);
  io(model.out_of_bag.greatest_response);
}

template <class Io, class T>
void boosting_fields(Io& io, T& boosting) {
  io(boosting.base_scores);
  io(boosting.trees_per_round);
  io(boosting.metric);
  io(boosting.history);
}

void write_settings(Writer& out, const Settings& settings) {
  out(uint64_t{settings.size()});
  for (const auto& [name, setting] : settings) {
    out(name);
    out(static_cast<uint8_t>(setting.index()));
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, bool>) {
            out(static_cast<uint8_t>(value));
          } else if constexpr (!std::is_same_v<T, std::monostate>) {
            out(value);
          }
        },
        setting);
  }
}

Setting read_setting(Reader& in) {
  switch (in.get<uint8_t>()) {
    case 0:
      return {};
    case 1:
      return in.get<uint8_t>() != 0;
    case 2:
      return in.get<int64_t>();
    case 3:
      return in.get<double>();
    case 4:
      return in.get<std::string>();
    case 5:
      return in.get<std::vector<double>>();
    default:
      refuse_damaged("a setting has an unknown type");
  }
}

// A member whose plan differs from the one before it is preceded by that plan.
template <class Out>
void write_members(Out& out, const std::vector<Member>& members, const Job& job) {
  out(uint64_t{members.size()});
  const BagPlan* plan = nullptr;
  for (const Member& member : members) {
    job.throw_if_cancelled();
    const bool new_plan = plan != member.plan.get() && (plan == nullptr || *plan != *member.plan);
    plan = member.plan.get();
    out(static_cast<uint8_t>(new_plan));
    if (new_plan) plan_fields(out, kFormatVersion, *plan);
    out(member.seed);
    out(member.index);
    out(member.training_set);
    out(uint64_t{member.tree->splits.size()});
    for (const Split& split : member.tree->splits) out.raw(&split, kSplitBytes);
    tree_arrays(out, *member.tree);
  }
}

// Stands in for a Writer, and only counts.
struct ByteCounter {
  template <Number T>
  void operator()(const T& number) {
    bytes += sizeof number;
  }
  template <Number T>
  void operator()(const std::vector<T>& items) {
    bytes += sizeof(uint64_t) + (items.size() * sizeof(T));
  }
  void raw(const void* /*data*/, size_t size) { bytes += size; }

  size_t bytes = 0;
};

size_t member_bytes(const std::vector<Member>& members) {
  ByteCounter counter;
  write_members(counter, members, Job(1));
  return counter.bytes;
}

// What comes before the trees.
void write_head(Writer& out, const Model& model) {
  model_fields(out, kFormatVersion, model);
  write_settings(out, model.settings);
  write_column_kinds(out, model.schema);
  out(uint64_t{model.training_sets.size()});
  for (const auto& set : model.training_sets) training_set_fields(out, kFormatVersion, *set);
}

// What comes after them.
void write_tail(Writer& out, const Model& model) {
  if (model.is_boosted()) {
    out(static_cast<uint8_t>(model.boosting.link));
    boosting_fields(out, model.boosting);
  }
}

std::vector<Member> read_members(Reader& in, uint64_t version, const Job& job) {
  std::vector<Member> members(in.count(sizeof(Member)));
  std::shared_ptr<BagPlan> plan;
  for (Member& member : members) {
    job.throw_if_cancelled();
    if (in.get<uint8_t>() != 0) plan_fields(in, version, *(plan = std::make_shared<BagPlan>()));
    if (!plan) refuse_damaged("the first tree has no sampling plan");
    member.plan = plan;
    in(member.seed);
    in(member.index);
    in(member.training_set);
    const auto tree = std::make_shared<Tree>();
    tree->splits.resize(in.count(kSplitBytes));
    for (Split& split : tree->splits) in.raw(&split, kSplitBytes);
    tree_arrays(in, *tree);
    if (!tree->link()) refuse_damaged("a tree's splits do not form a tree");
    member.tree = tree;
  }
  return members;
}

void check_magic(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) refuse("this is not a weald model file");
}

}  // namespace

std::string serialize(const Model& model, const Job& job) {
  Writer out;
  out.bytes.resize(kHeaderBytes);
  write_head(out, model);
  Writer tail;
  write_tail(tail, model);
  out.bytes.reserve(out.bytes.size() + member_bytes(model.members) + tail.bytes.size());
  write_members(out, model.members, job);
  out.bytes += tail.bytes;

  const std::string_view body = std::string_view(out.bytes).substr(kHeaderBytes);
  Writer header{.bytes = std::string(kMagic)};
  for (const uint64_t field : {kFormatVersion, uint64_t{body.size()}, checksum(body)})
    header(field);
  std::ranges::copy(header.bytes, out.bytes.begin());
  return std::move(out.bytes);
}

size_t serialized_size(const Model& model) {
  Writer rest;
  write_head(rest, model);
  write_tail(rest, model);
  return kHeaderBytes + rest.bytes.size() + member_bytes(model.members);
}

Model deserialize(std::string_view bytes, const Job& job) {
  check_magic(bytes);
  if (bytes.size() < kHeaderBytes) refuse_damaged("it ends inside its header");
  Reader in(bytes.substr(kMagic.size()));
  const std::string_view body = bytes.substr(kHeaderBytes);
  const auto version = in.get<uint64_t>();
  if (version < 1 || version > kFormatVersion) {
    refuse("the model file has format version ", version, ", but this weald reads versions 1 to ",
           kFormatVersion, "; it is damaged, or needs a newer weald");
  }
  if (const auto size = in.get<uint64_t>(); size != body.size()) {
    refuse_damaged("its body has ", body.size(), " bytes, and should have ", size);
  }
  if (in.get<uint64_t>() != checksum(body)) refuse_damaged("its checksum does not match");

  Model model;
  model_fields(in, version, model);
  for (size_t left = in.count(1); left > 0; --left) {
    const auto name = in.get<std::string>();
    model.settings[name] = read_setting(in);
  }
  read_column_kinds(in, version, model.schema);
  for (size_t left = in.count(1); left > 0; --left) {
    const auto set = std::make_shared<TrainingSet>();
    training_set_fields(in, version, *set);
    model.training_sets.push_back(set);
  }
  model.members = read_members(in, version, job);
  if (model.kind == kBoostedKind) {
    model.boosting.link = static_cast<Link>(in.get<uint8_t>());
    boosting_fields(in, model.boosting);
  }
  if (!in.done()) refuse_damaged("bytes follow its last tree");
  validate(model, job);
  return model;
}

std::string saved_bytes(const Model& model, const Job& job) {
  const std::optional<Model> thin = as_saved(model);
  return serialize(thin ? *thin : model, job);
}

void save(const Model& model, const std::filesystem::path& path, const Job& job) {
  const std::string bytes = saved_bytes(model, job);
  job.throw_if_cancelled();
  replace_file(path, bytes);
}

Model load(const std::filesystem::path& path, const Job& job) {
  try {
    check_magic(read_file(path, kMagic.size()));
    return deserialize(read_file(path), job);
  } catch (const std::invalid_argument& error) {
    refuse("cannot load ", path, ": ", error.what());
  }
}

}  // namespace weald
