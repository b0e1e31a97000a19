#include "results/text.hpp"
#include "sim/servers/consensus/service.hpp"

// A key has its value and its lease, and its create revision as its number.

namespace locklab::consensus::etcd_model {
namespace {

constexpr int64_t kShortestLeaseSeconds = 2;
/// How often the server looks for leases that have run out.
constexpr Duration kSweep = 500ms;

/// The keys that begin with the prefix, oldest first, each with its create revision as its number.
Key folder_key(const std::string& prefix) { return index_key("folder " + prefix); }

const std::string& checked_key(const std::string& key) {
  if (key.empty() || key.size() > 500) throw BadInput("the key \"" + shortened(key, 60) + "\" is not modelled");
  return key;
}

std::vector<Value> keys_under(Keyspace& keys, const std::string& prefix) {
  if (!checked_key(prefix).ends_with('/')) throw BadInput("a prefix that does not end in / is not modelled");
  return keys.get(folder_key(prefix)).value_or(Value{}).items;
}

template <class Visit>
void for_each_folder(const std::string& key, Visit visit) {
  for (size_t end = key.find('/'); end != std::string::npos; end = key.find('/', end + 1))
    visit(folder_key(key.substr(0, end + 1)));
}

int64_t next_revision(Keyspace& keys) {
  const Key counter = index_key("revision");
  const int64_t revision = keys.get(counter).value_or(Value::integer(1)).number + 1;
  keys.put(counter, Value::integer(revision));
  return revision;
}

void detach(Keyspace& keys, const std::string& key) {
  if (keys.get(key)->text == kOwned) remove_name(keys, lease_key(keys.get(key)->items[1].text), key);
}

void remove_key(Keyspace& keys, const std::string& key) {
  detach(keys, key);
  keys.erase(key);
  for_each_folder(key, [&](const Key& folder) { remove_name(keys, folder, key); });
  keys.messages.emplace_back(key, Value::string("deleted"));
}

Value keepalive(const Command& command, Keyspace& keys) {
  const std::optional<Value>& lease = keys.get(lease_key(command[1]));
  if (!lease) return Value::integer(0);
  keys.expire_in(lease_key(command[1]), Range(lease->number * 1s, lease->number * 1s + kSweep));
  return Value::integer(lease->number);
}

Value grant(const Command& command, Keyspace& keys) {
  const int64_t seconds = std::max(whole_number(command[2], 1, kLongestDuration / 1s), kShortestLeaseSeconds);
  if (keys.get(lease_key(command[1]))) return Value::error("FailedPrecondition lease already exists");
  keys.put(lease_key(command[1]), {Value::Kind::List, seconds, kOwner, {}});
  return keepalive(command, keys);
}

Value no_such_lease() { return Value::error("NotFound requested lease not found"); }

Value revoke(const Command& command, Keyspace& keys) {
  const std::optional<Value> lease = keys.get(lease_key(command[1]));
  if (!lease) return no_such_lease();
  keys.erase(lease_key(command[1]));
  if (!lease->items.empty()) next_revision(keys);
  for (const Value& key : lease->items) remove_key(keys, key.text);
  return Value::status("OK");
}

/// Gives the revision.
Value write(Keyspace& keys, const std::string& key, const std::string& value, const std::string& lease) {
  if (!lease.empty() && !keys.get(lease_key(lease))) return no_such_lease();
  const int64_t revision = next_revision(keys);
  Value stored{
      Value::Kind::List, revision, lease.empty() ? "" : kOwned, {Value::string(value), Value::string(lease)}};
  if (keys.get(key)) {
    stored.number = keys.get(key)->number;
    detach(keys, key);
  } else {
    for_each_folder(key, [&](const Key& folder) {
      edit_list(keys, folder, [&](std::vector<Value>& items) {
        items.push_back({Value::Kind::Text, revision, key, {}});
      });
    });
  }
  if (!lease.empty()) add_name(keys, lease_key(lease), key);
  keys.put(key, std::move(stored));
  keys.messages.emplace_back(key, Value::string("put"));
  return Value::integer(revision);
}

Value put(const Command& command, Keyspace& keys) {
  return write(keys, checked_key(command[1]), command[2], command.size() > 3 ? command[3] : "");
}

/// The transaction with which etcd's own mutex begins.
Value create(const Command& command, Keyspace& keys) {
  const std::string& key = checked_key(command[1]);
  if (!keys.get(key)) {
    if (Value written = write(keys, key, command[2], command[3]); written.failed()) return written;
  }
  const std::vector<Value> line = command.size() > 4 ? keys_under(keys, command[4]) : std::vector<Value>{};
  return Value::list(
      {Value::integer(keys.get(key)->number), Value::integer(line.empty() ? 0 : line.front().number)});
}

Value get(const Command& command, Keyspace& keys) {
  const std::optional<Value>& stored = keys.get(checked_key(command[1]));
  if (keys.request.subscription != kNo<Slot>) keys.subscribes = command[1];
  return stored ? Value::list({stored->items[0], Value::integer(stored->number)}) : Value{};
}

Value last(const Command& command, Keyspace& keys) {
  const int64_t most = whole_number(command[2], 1, INT64_MAX);
  const std::vector<Value> line = keys_under(keys, command[1]);
  const auto after = std::ranges::upper_bound(line, most, {}, &Value::number);
  return after == line.begin() ? Value{} : Value::string(after[-1].text);
}

Value remove(const Command& command, Keyspace& keys) {
  const std::optional<Value>& stored = keys.get(checked_key(command[1]));
  const int64_t wanted = command.size() > 2 ? whole_number(command[2], 1, INT64_MAX) : 0;
  if (!stored || (wanted != 0 && stored->number != wanted)) return Value::integer(0);
  next_revision(keys);
  remove_key(keys, command[1]);
  return Value::integer(1);
}

Value execute(const Command& command, Keyspace& keys) {
  static const std::map<std::string, Operation> operations{{"grant", {grant, 3, 3, "LEASE SECONDS"}},
                                                           {"keepalive", {keepalive, 2, 2, "LEASE"}},
                                                           {"revoke", {revoke, 2, 2, "LEASE"}},
                                                           {"put", {put, 3, 4, "KEY VALUE [LEASE]"}},
                                                           {"create", {create, 4, 5, "KEY VALUE LEASE [PREFIX]"}},
                                                           {"get", {get, 2, 2, "KEY", true}},
                                                           {"last", {last, 3, 3, "PREFIX REVISION"}},
                                                           {"delete", {remove, 2, 3, "KEY [CREATE_REVISION]"}}};
  return dispatch(operations, command, keys);
}

}  // namespace
}  // namespace locklab::consensus::etcd_model

namespace locklab {

const ServerModel& etcd() {
  static const ServerModel model = [] {
    ServerModel made = consensus::service_model("etcd", "lease", consensus::etcd_model::execute);
    made.on_expire = [](const std::string& lease) { return Command{"revoke", lease}; };
    made.failure.call_order = CallOrder::Either;
    made.on_recover = [](const std::string& lease) { return Command{"keepalive", lease}; };
    return made;
  }();
  return model;
}

}  // namespace locklab
