// The functions that the core calls for forests.
#include "entry.h"
#include "grower.h"
#include "predict.h"

namespace weald::gpu {
namespace {

void add_columns(Presorted* presorted, size_t first, const Matrix* part) {
  presorted->add_columns(first, *part);
}

void count_room(const Presorted* presorted, size_t* trees) {
  *trees = Grower::count_room(presorted->data);
}

void begin_tree(Grower* grower, const Bag* bag) { grower->begin_tree(*bag); }

void split_nodes(Grower* grower, const Node* nodes, size_t count, Answers* answers) {
  *answers = grower->split_nodes(nodes, count);
}

void score(Forest* forest, const Matrix* rows, const Scores* scores) {
  forest->score(*rows, *scores);
}

}  // namespace

WEALD_TABLE(ForestApi, weald_cuda_forests) = {
    .version = ForestApi::kVersion,
    .create_presorted = entry<create_from<Presorted, Problem>>,
    .add_columns = entry<add_columns>,
    .count_room = entry<count_room>,
    .drop_presorted = entry<drop<Presorted>>,
    .create_grower = entry<create_from<Grower, Presorted>>,
    .begin_tree = entry<begin_tree>,
    .split_nodes = entry<split_nodes>,
    .drop_grower = entry<drop<Grower>>,
    .create_forest = entry<create_from<Forest, Trees>>,
    .score = entry<score>,
    .drop_forest = entry<drop<Forest>>};

}  // namespace weald::gpu
