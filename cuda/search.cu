// Finds each node's best split, a batch of candidates at a time. One scan gives the sums left of
// every cut, a thread scores each cut, and two rounds of atomic maxima pick the winner.
#include "levels.h"

namespace weald::gpu {
namespace {

// A cut, as a number that is least for the one that wins a tie.
struct Choice {
  uint32_t slot;
  bool missing_left;
  uint32_t present_left;  // rows

  WEALD_SHARED uint64_t number() const {
    return (uint64_t{slot} << 33) | (uint64_t{missing_left} << 32) | present_left;
  }

  WEALD_SHARED static Choice of(uint64_t number) {
    return {static_cast<uint32_t>(number >> 33), ((number >> 32) & 1) != 0,
            static_cast<uint32_t>(number)};
  }
};

// The cut before an entry sends left the rows before it, and perhaps the missing ones.
WEALD_SHARED uint64_t score_cut(const Candidate& own, size_t offset, bool missing_left) {
  if (offset > 0 ? own.key(offset - 1) == own.key(offset) : !missing_left) return 0;
  const size_t present = missing_left ? own.present() : own.size;
  if (missing_left && (present == own.size || offset >= present)) return 0;
  const auto left = [&](size_t field) {
    return own.sum(field, 0, offset) + (missing_left ? own.sum(field, present, own.size) : 0);
  };
  return Criterion(own.level, own.node)
      .score(left, offset + own.size - present, own.facts().direction);
}

WEALD_SHARED void score_entry(const Level& level, const Batch& batch, size_t entry) {
  const Candidate own = Candidate::of_entry(level, batch, entry);
  const bool numeric = own.exists() && own.facts().levels == 0;
  const uint64_t right = numeric ? score_cut(own, entry - own.first, false) : 0;
  const uint64_t left = numeric ? score_cut(own, entry - own.first, true) : 0;
  batch.gains[entry] = right;
  batch.gains[batch.entries + entry] = left;
  raise_to(batch.best[2 * own.node], larger(left, right));
}

WEALD_SHARED void score_levels(const Candidate& own) {
  if (!own.exists() || own.facts().levels == 0) return;
  raise_to(own.batch.best[2 * own.node], own.batch.gains[own.first] = LevelSearch(own).run());
}

WEALD_SHARED void offer(const Level& level, const Batch& batch, size_t i) {
  if (batch.gains[i] == 0) return;
  const size_t entry = i % batch.entries;
  const Candidate own = Candidate::of_entry(level, batch, entry);
  const Choice choice{static_cast<uint32_t>(own.slot), i != entry,
                      static_cast<uint32_t>(entry - own.first)};
  if (batch.gains[i] == batch.best[2 * own.node])
    raise_to(batch.best[(2 * own.node) + 1], ~choice.number());
}

// Earlier batches hold the candidates that were drawn earlier, so a tie stays with them.
WEALD_SHARED bool improves(const Level& level, const Batch& batch, size_t node) {
  const Found& found = level.found[node];
  return batch.best[2 * node] > (found.left_rows == 0 ? 0 : ordered_key(found.gain));
}

// Missing against present is always stored with the missing rows on the right.
WEALD_SHARED Choice winner(const Level& level, const Batch& batch, size_t node) {
  const Choice choice = Choice::of(~batch.best[(2 * node) + 1]);
  if (!choice.missing_left || choice.present_left > 0) return choice;
  return {choice.slot, false,
          static_cast<uint32_t>(Candidate(level, batch, node, choice.slot).present())};
}

WEALD_SHARED void mark_row(const Level& level, const Batch& batch, size_t place) {
  const size_t node = level.owners[place];
  if (!improves(level, batch, node)) return;
  const Choice choice = winner(level, batch, node);
  const Candidate own(level, batch, node, choice.slot);
  const size_t offset = place - level.starts[node];
  level.tree.goes_left[batch.rows[own.first + offset]] =
      own.facts().levels > 0
          ? LevelSearch(own).goes_left(offset)
          : offset < choice.present_left || (choice.missing_left && own.key(offset) == kMissing);
}

WEALD_SHARED void record(const Level& level, const Batch& batch, size_t node) {
  if (!improves(level, batch, node)) return;
  const Choice choice = winner(level, batch, node);
  const Candidate own(level, batch, node, choice.slot);
  Found found{};
  found.feature = own.feature();
  found.gain = value_of_key<double>(batch.best[2 * node]);
  found.missing = Side::kUnseen;
  if (own.facts().levels > 0) {
    LevelSearch(own).describe(found, level.levels + level.starts[node]);
  } else {
    const size_t missing = own.size - own.present();
    found.left_rows = choice.present_left + (choice.missing_left ? missing : 0);
    found.lower = value_of_key<double>(own.key(choice.present_left - 1));
    found.upper = value_of_key<double>(own.key(choice.present_left));
    if (missing > 0) found.missing = choice.missing_left ? Side::kLeft : Side::kRight;
  }
  level.found[node] = found;
}

void add_up(Stream& stream, Level level, Batch batch, size_t fields) {
  stream.each(batch.entries, [=] WEALD_SHARED(size_t entry) {
    const Candidate own = Candidate::of_entry(level, batch, entry);
    if (!own.exists()) return;
    const uint32_t row = level.stretch(own.feature(), level.nodes[own.node])[entry - own.first];
    batch.rows[entry] = row;
    batch.keys[entry] = level.data.key(own.feature(), row);
  });
  stream.zero(batch.before, sizeof *batch.before);
  stream.scan<uint64_t>(
      fields * batch.entries,
      [=] WEALD_SHARED(size_t i) -> uint64_t {
        const size_t field = i / batch.entries;
        const size_t entry = i % batch.entries;
        const Candidate own = Candidate::of_entry(level, batch, entry);
        if (!own.exists() || field > level.cells[own.node].channels) return 0;
        const uint32_t row = batch.rows[entry];
        if (field == 0) return level.tree.weights[row];
        return level.sum_of(row, level.columns[(own.node * level.data.width) + field - 1]);
      },
      [=] WEALD_SHARED(size_t i, uint64_t sum) { batch.before[i + 1] = sum; });
}

void choose(Stream& stream, Level level, Batch batch) {
  stream.each(batch.entries, [=] WEALD_SHARED(size_t entry) { score_entry(level, batch, entry); });
  if (level.data.categorical_count > 0) {
    stream.each(batch.entries / level.places * level.count, [=] WEALD_SHARED(size_t i) {
      score_levels(Candidate(level, batch, i % level.count, i / level.count));
    });
  }
  stream.each(2 * batch.entries, [=] WEALD_SHARED(size_t i) { offer(level, batch, i); });
  stream.each(level.places, [=] WEALD_SHARED(size_t place) { mark_row(level, batch, place); });
  stream.each(level.count, [=] WEALD_SHARED(size_t node) { record(level, batch, node); });
}

}  // namespace

bool search(Stream& stream, Level level, Extent extent, Memory& memory) {
  const size_t together = std::max<size_t>(1, batch_entries(level.data) / level.places);
  const size_t fields = 1 + extent.channels;
  for (size_t first = 0; first < extent.candidates; first += together) {
    const size_t entries = std::min(together, extent.candidates - first) * level.places;
    const size_t for_levels = level.data.categorical_count > 0 ? entries : 0;
    const Batch batch{
        .first_slot = first,
        .entries = entries,
        .rows = memory.rows.reserve(entries),
        .keys = memory.keys.reserve(entries),
        .before = memory.before.reserve((fields * entries) + 1),
        .gains = memory.gains.reserve(2 * entries),
        .best = stream.zeroed(memory.best, 2 * level.count),
        .ends = memory.ends.reserve(for_levels),
        .order = memory.order.reserve(for_levels),
        .level_keys = memory.level_keys.reserve(for_levels),
        .reals = memory.reals.reserve(for_levels * LevelSearch::reals_each(level.data.width))};
    add_up(stream, level, batch, fields);
    choose(stream, level, batch);
  }
  if (!level.data.tests) return false;
  stream.zero(&level.extent->candidates, sizeof(uint32_t));
  stream.zero(&level.extent->draws_more, sizeof(uint32_t));
  stream.each(level.count, [=] WEALD_SHARED(size_t node) {
    Cells& cells = level.cells[node];
    if (cells.candidates > cells.declined + cells.dismissed) cells.any_passed = 1;
    // A node that got fewer than it wanted has come to the end of its order.
    const bool goes_on = cells.wanted > 0 && cells.candidates == cells.wanted;
    cells.wanted = goes_on ? larger(cells.dismissed, 1 - cells.any_passed) : 0;
    cells.candidates = cells.declined = cells.dismissed = 0;
    raise_to(level.extent->draws_more, cells.wanted);
  });
  stream.download(&extent, level.extent, 1);
  return extent.draws_more != 0;
}

void judge(Stream& stream, Level level) {
  stream.each(level.count, [=] WEALD_SHARED(size_t node) {
    Found& found = level.found[node];
    if (found.left_rows == 0) return;
    found.gain = level.tree.units.judge(Criterion(level, node).decrease(found.gain),
                                        level.cells[node], level.nodes[node].parent_gain);
    if (found.gain < 0) found.left_rows = 0;
  });
}

}  // namespace weald::gpu
