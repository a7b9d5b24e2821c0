// A worker's side of a fit on a cluster, and what the driver does with the results.
#include "cluster/cluster_fit.h"
#include "cluster/cluster_leaves.h"
#include "cluster/cluster_pack.h"
#include "convert.h"
#include "model/format.h"

namespace weald::python {
namespace {

using namespace cluster;

nb::bytes bytes_of(std::string_view content) { return nb::bytes(content.data(), content.size()); }
std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// `exchange` takes a list of bytes, and returns one.
Network::Transport transport_of(const nb::callable& exchange) {
  return [exchange](const std::vector<std::string_view>& messages) {
    const nb::gil_scoped_acquire held;
    std::vector<nb::bytes> sent;
    for (size_t i = 0; i < messages.size(); ++i) {
      const bool repeats = i > 0 && messages[i].data() == messages[i - 1].data();
      sent.push_back(repeats ? sent.back() : bytes_of(messages[i]));
    }
    using Received = std::vector<nb::bytes>;
    const std::shared_ptr<Received> received(new Received(nb::cast<Received>(exchange(sent))),
                                             [](Received* kept) {
                                               const nb::gil_scoped_acquire held_again;
                                               delete kept;
                                             });
    Mail mail{.inboxes = {}, .storage = received};
    for (const nb::bytes& bytes : *received) mail.inboxes.emplace_back(view_of(bytes));
    return mail;
  };
}

void bind_share(nb::module_& module) {
  nb::class_<Network>(module, "Network")
      .def("__init__",
           [](Network* self, size_t rank, size_t size, const nb::callable& exchange) {
             new (self) Network(rank, size, transport_of(exchange));
           })
      .def_prop_ro("traffic", &Network::traffic)
      .def_prop_ro("rounds", &Network::rounds);
  nb::class_<Share>(module, "Share")
      .def(
          "__init__",
          [](Share* self, const nb::list& slabs, Labels names, bool classifies, bool weighted,
             Network& network) {
            std::vector<std::string> packed;
            for (size_t i = 0; i < slabs.size(); ++i) {
              packed.emplace_back(view_of(nb::cast<nb::bytes>(slabs[i])));
              slabs[i] = nb::none();
            }
            const nb::gil_scoped_release released;
            new (self) Share(std::move(packed), std::move(names), classifies, weighted, network);
          },
          "slabs"_a, "names"_a, "classifies"_a, "weighted"_a, "network"_a)
      .def_ro("rows", &Share::rows)
      .def_ro("entries", &Share::entries)
      .def_ro("packed_bytes", &Share::packed_bytes)
      .def_prop_ro("columns", [](const Share& self) { return self.schema.columns; })
      .def_prop_ro("classes",
                   [](const Share& self) {
                     const auto& labels = self.y.columns.at(0).labels;
                     return labels ? labels->size() : 0;
                   })
      .def(
          "fit",
          [](Share& self, const std::string& kind, const Settings& settings,
             const std::string& partitioning, size_t memory, double least_node_decrease,
             bool out_of_bag, Network& network, Threads threads) {
            const FitRequest request{kind,      settings, partitioning, memory, least_node_decrease,
                                     out_of_bag};
            // Spark stops a task by ending its process, so there is no signal to look for.
            FitPart part =
                run(threads, 0, [&](Job& job) { return fit_part(self, request, network, job); });
            return nb::make_tuple(bytes_of(part.model), to_numpy(std::move(part.variances)),
                                  part.out_of_bag_error);
          },
          "kind"_a, "settings"_a, "partitioning"_a, "memory"_a, "least_node_decrease"_a,
          "out_of_bag"_a, "network"_a, "threads"_a);
}

}  // namespace

void bind_spark(nb::module_ module) {
  bind_share(module);
  module.attr("MOST_SLAB_ROWS") = kMostSlabRows;
  module.def("pack_slab", [](uint64_t place, const HostTable& x,
                             const std::vector<size_t>& categorical, const HostTable& outcomes) {
    return bytes_of(
        run({}, 0, [&](Job&) { return pack_slab(place, x.table, categorical, outcomes.table); }));
  });
  module.def("join_parts", [](const std::vector<nb::bytes>& parts, size_t trees) {
    std::vector<std::string_view> views(parts.size());
    std::ranges::transform(parts, views.begin(), view_of);
    return run({}, 0, [&](Job&) { return join_parts(views, trees); });
  });
  module.def("to_bytes", [](const Model& model) { return bytes_of(saved_bytes(model)); });
  module.def("from_bytes", [](const nb::bytes& bytes) { return deserialize(view_of(bytes)); });
  module.def("leaf_numbers", [](const Model& model, size_t member) {
    return to_numpy(leaf_numbers(*model.members.at(member).tree));
  });
}

}  // namespace weald::python
