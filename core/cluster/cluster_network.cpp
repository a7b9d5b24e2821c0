#include "cluster/cluster_network.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace weald::cluster {

void Mail::finish() const {
  expect(std::ranges::all_of(inboxes, &Inbox::done), "bytes follow its last field");
}

Network::Network(size_t own_rank, size_t workers, Transport transport)
    : rank_(own_rank), size_(workers), transport_(std::move(transport)) {
  if (rank_ >= size_ || size_ > kMostWorkers)
    refuse("there is no worker ", rank_, " of ", size_, "; the limit is ", kMostWorkers);
}

Mail Network::exchange(std::vector<Outbox> outboxes) {
  std::vector<std::string_view> messages(size_);
  std::ranges::transform(outboxes, messages.begin(), &Outbox::bytes);
  return send(messages);
}

Mail Network::broadcast(const Outbox& outbox) {
  return send(std::vector<std::string_view>(size_, outbox.bytes));
}

void Network::charge(const std::string& stage, size_t step) {
  stage_ = stage;
  step_ = step;
}

Mail Network::send(const std::vector<std::string_view>& messages) {
  std::vector<uint64_t>& steps = traffic_[stage_];
  steps.resize(std::max(steps.size(), step_ + 1));
  for (size_t worker = 0; worker < size_; ++worker)
    steps[step_] += worker == rank_ ? 0 : messages[worker].size();
  ++rounds_;
  Mail mail = transport_(messages);
  expect(mail.inboxes.size() == size_, "a round lacks a worker");
  return mail;
}

}  // namespace weald::cluster
