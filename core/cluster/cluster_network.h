// The workers of one fit. All run the same program, and meet in rounds in which each sends one
// message to each. The host carries the bytes.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/cluster_message.h"

namespace weald::cluster {

inline constexpr size_t kMostWorkers = UINT16_MAX;

// One round's messages, by sender.
struct Mail {
  Inbox& operator[](size_t sender) { return inboxes[sender]; }
  // Refuses bytes that were left unread.
  void finish() const;

  std::vector<Inbox> inboxes;
  std::shared_ptr<const void> storage;  // what they view
};

class Network {
 public:
  // Takes a message for each worker, this one included, and waits for one from each.
  using Transport = std::function<Mail(const std::vector<std::string_view>&)>;

  Network(size_t own_rank, size_t workers, Transport transport);

  size_t rank() const { return rank_; }
  size_t size() const { return size_; }
  // Work on numbered things is dealt out in turn.
  size_t keeper(size_t number) const { return number % size_; }
  bool keeps(size_t number) const { return keeper(number) == rank_; }

  Mail exchange(std::vector<Outbox> outboxes);
  Mail broadcast(const Outbox& outbox);

  // From now on, bytes sent to other workers count toward traffic()[stage][step].
  void charge(const std::string& stage, size_t step = 0);
  const std::map<std::string, std::vector<uint64_t>>& traffic() const { return traffic_; }
  size_t rounds() const { return rounds_; }

 private:
  Mail send(const std::vector<std::string_view>& messages);

  size_t rank_;
  size_t size_;
  Transport transport_;
  std::map<std::string, std::vector<uint64_t>> traffic_;
  std::string stage_;
  size_t step_ = 0;
  size_t rounds_ = 0;
};

}  // namespace weald::cluster
