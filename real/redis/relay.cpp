#include "real/redis/relay.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

namespace locklab {
namespace {

uint64_t number_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

}  // namespace

Relay::Relay(RedisServer& primary, RedisServer& replica) : primary_(primary), replica_(replica) {
  // With a new id, the primary cannot offer to go on from where the replica was.
  primary_.order({"DEBUG", "CHANGE-REPL-ID"});
  checked(listen(port_.socket(), 1), "listen on a port");
  replica_.order({"REPLICAOF", kLoopback, std::to_string(port_.number())});
  pollfd caller{port_.socket(), POLLIN, 0};
  replica_.wait_until("call its primary", [&] { return poll(&caller, 1, 1) > 0; });
  to_replica_ = Descriptor(checked(accept4(port_.socket(), nullptr, nullptr, SOCK_CLOEXEC), "accept a replica"));
  to_primary_ = connect_to(primary_.port());
  pass_handshake();
  take_snapshot();
}

std::optional<std::string> Relay::take_line() {
  received_ += receive_some(to_primary_);
  const size_t end = received_.find('\n');
  return end == std::string::npos ? std::nullopt : std::optional(take_bytes(end + 1));
}

std::string Relay::take_bytes(size_t count) {
  primary_.wait_until("send its replication stream", [&] {
    return received_.size() >= count || (received_ += receive_some(to_primary_)).size() >= count;
  });
  std::string taken = received_.substr(0, count);
  received_.erase(0, count);
  return taken;
}

// It ends with "+FULLRESYNC id offset".
void Relay::pass_handshake() {
  primary_.wait_until("accept a replica", [&] {
    send_all(to_primary_, receive_some(to_replica_));
    const std::string line = take_line().value_or("");
    send_all(to_replica_, line);
    if (!line.starts_with("+FULLRESYNC")) return false;
    offset_ = number_in(line.substr(line.rfind(' ')));
    return true;
  });
}

// It is "$size" on a line, and then that many bytes. Empty lines may come first.
void Relay::take_snapshot() {
  std::string header;
  primary_.wait_until("save a copy for its replica",
                      [&] { return (header = take_line().value_or("")).starts_with('$'); });
  batches_.push_back({header + take_bytes(number_in(header.substr(1))), offset_});
}

void Relay::end_batch() {
  const uint64_t offset = number_in(primary_.info("replication", "master_repl_offset"));
  batches_.push_back({take_bytes(offset - offset_), offset});
  offset_ = offset;
}

void Relay::extend_batch() {
  end_batch();
  if (batches_.size() == 1 && !batches_.back().bytes.empty()) return deliver_batch();
  const Batch rest = std::move(batches_.back());
  batches_.pop_back();
  if (!batches_.empty()) batches_.back() = {batches_.back().bytes + rest.bytes, rest.offset};
}

void Relay::deliver_batch() {
  invariant(!batches_.empty(), "the model copies only what the primary has written");
  const Batch batch = std::move(batches_.front());
  batches_.pop_front();
  send_all(to_replica_, batch.bytes);
  replica_.wait_until("apply its primary's writes", [&] {
    const std::vector<Value> info = replica_.run_all({{"INFO", "replication"}, {"INFO", "persistence"}});
    // After a full copy, a replica writes its append-only file anew.
    const bool is_saving = info_field(info[1], "aof_rewrite_in_progress") != "0" ||
                           info_field(info[1], "aof_rewrite_scheduled") != "0";
    return info_field(info[0], "master_link_status") == "up" &&
           number_in(info_field(info[0], "slave_repl_offset")) >= batch.offset && !is_saving;
  });
  send_all(to_primary_, receive_some(to_replica_));
  applied_ = batch.offset;
}

void Relay::acknowledge() {
  if (!applied_) return;
  send_all(to_primary_, fmt::format("REPLCONF ACK {}\r\n", *applied_));
  const std::string line = fmt::format("port={},state=online,offset={},", replica_.port().number(), *applied_);
  primary_.wait_until("hear from its replica", [&] {
    return primary_.order({"INFO", "replication"}).text.find(line) != std::string::npos;
  });
}

}  // namespace locklab
