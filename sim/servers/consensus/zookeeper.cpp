#include <fmt/format.h>
#include "results/text.hpp"
#include "sim/servers/consensus/service.hpp"

// A node is the key of its path, with its data and its session. Every command names the session that sends it.

namespace locklab::consensus::zookeeper_model {
namespace {

/// Its number is the next sequence number.
Key children_key(const std::string& path) { return index_key("children " + path); }
std::string parent_of(const std::string& path) { return path.substr(0, std::max<size_t>(path.rfind('/'), 1)); }
std::string name_in(const std::string& path) { return path.substr(path.rfind('/') + 1); }
bool is_there(Keyspace& keys, const std::string& path) { return path == "/" || keys.get(path); }

const std::string& checked_path(const std::string& path) {
  const auto has = [&](const char* part) { return (path + "/").find(part) != std::string::npos; };
  const bool is_plain = std::ranges::all_of(path, [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (!path.starts_with('/') || has("//") || has("/./") || has("/../") || !is_plain || path.size() > 500) {
    throw BadInput(fmt::format(R"("{}" is no path; write one in ASCII, as in "/" .. c.key)", shortened(path, 60)));
  }
  return path;
}

// The server looks for dead sessions once a tick. That is 2 s by default, and at most half a timeout.
bool touch(Keyspace& keys, const std::string& session) {
  const std::optional<Value>& known = keys.get(lease_key(session));
  if (!known) return false;
  const Duration timeout(known->number);
  keys.expire_in(lease_key(session), Range(timeout, timeout + std::min<Duration>(2s, timeout / 2)));
  return true;
}

void watch(Keyspace& keys, const std::string& subject, const std::string& session) {
  if (keys.request.subscription == kNo<Slot>) return;
  remove_name(keys, index_key("watch " + subject), session);
  add_name(keys, index_key("watch " + subject), session);
  keys.subscribes = subject + " " + session;
}

/// A watch fires once.
void notify(Keyspace& keys, const std::string& subject, const char* event) {
  const Key watchers = index_key("watch " + subject);
  if (!keys.get(watchers)) return;
  for (const Value& session : keys.get(watchers)->items) {
    if (keys.get(lease_key(session.text)))
      keys.messages.emplace_back(subject + " " + session.text, Value::string(event));
  }
  keys.erase(watchers);
}

void add_node(Keyspace& keys, const std::string& path, Value node) {
  const std::string parent = parent_of(path);
  Value siblings = keys.get(children_key(parent)).value_or(Value::list({}));
  ++siblings.number;
  const Value name = Value::string(name_in(path));
  siblings.items.insert(std::upper_bound(siblings.items.begin(), siblings.items.end(), name), name);
  keys.put(children_key(parent), std::move(siblings));
  keys.put(path, std::move(node));
  notify(keys, "node " + path, "created");
  notify(keys, "children " + parent, "children");
}

void remove_node(Keyspace& keys, const std::string& path) {
  if (keys.get(path)->text == kOwned) remove_name(keys, lease_key(keys.get(path)->items[1].text), path);
  keys.erase(path);
  keys.erase(children_key(path));
  remove_name(keys, children_key(parent_of(path)), name_in(path));
  notify(keys, "node " + path, "deleted");
  notify(keys, "children " + path, "deleted");
  notify(keys, "children " + parent_of(path), "children");
}

/// False if an ephemeral node is in the way.
bool make_folder(Keyspace& keys, const std::string& path, bool is_container) {
  if (is_there(keys, path)) return path == "/" || keys.get(path)->text != kOwned;
  if (!make_folder(keys, parent_of(path), is_container)) return false;
  add_node(keys, path, {Value::Kind::List, 0, is_container ? kContainer : "", {Value::string("")}});
  return true;
}

/// Once a minute the server removes the containers that have had children and have none. It shows in the sequence
/// numbers, which then begin again, so it is decided when the next is wanted.
void maybe_sweep(Keyspace& keys, const std::string& folder, const std::string& session) {
  if (folder == "/" || !keys.get(folder) || keys.get(folder)->text != kContainer) return;
  const std::optional<Value>& children = keys.get(children_key(folder));
  if (!children || !children->items.empty() || !keys.context.takes_variant()) return;
  remove_node(keys, folder);
  keys.housekeeping.push_back({"delete", session, folder});
}

Value connect(const Command& command, Keyspace& keys) {
  const Duration asked(whole_number(command[2], 1, kLongestDuration.count()));
  const int64_t timeout = keys.context.setup().config.servers.granted_session(asked).count();
  if (Duration(timeout) != asked) {
    keys.caveat = fmt::format(
        "ZooKeeper grants a session of {}, and not the {} asked for; servers.session says what yours grants",
        in_words(Duration(timeout)), in_words(asked));
  }
  if (!keys.get(lease_key(command[1]))) keys.put(lease_key(command[1]), {Value::Kind::List, timeout, kOwner, {}});
  touch(keys, command[1]);
  return Value::status("OK");
}

Value ping(const Command& command, Keyspace& keys) { return Value::integer(touch(keys, command[1]) ? 1 : 0); }

Value close(const Command& command, Keyspace& keys) {
  const Value session = keys.get(lease_key(command[1])).value_or(Value{});
  keys.erase(lease_key(command[1]));
  for (const Value& path : session.items) remove_node(keys, path.text);
  return Value::status("OK");
}

Value create(const Command& command, Keyspace& keys) {
  const auto has = [&](const char* flag) { return std::count(command.begin() + 4, command.end(), flag) != 0; };
  if (std::ssize(command) !=
      4 + std::ranges::count_if(std::array{"ephemeral", "sequential", "lasting-parents", "zxid"}, has))
    throw BadInput(R"(the options of create are "ephemeral", "sequential", "lasting-parents" and "zxid")");
  std::string path = command[2];
  if (has("sequential")) maybe_sweep(keys, parent_of(path), command[1]);
  if (!make_folder(keys, parent_of(path), !has("lasting-parents"))) return Value::error("NOCHILDRENFOREPHEMERALS");
  Value node = Value::list({Value::string(command[3])});
  if (has("sequential")) {
    node.number = keys.get(children_key(parent_of(path))).value_or(Value{}).number;
    path += fmt::format("{:010}", node.number);
  }
  if (keys.get(path)) return Value::error("NODEEXISTS");
  if (has("ephemeral")) {
    node.text = kOwned;
    node.items.push_back(Value::string(command[1]));
    add_name(keys, lease_key(command[1]), path);
  }
  add_node(keys, path, std::move(node));
  if (!has("zxid")) return Value::string(path);
  // Only the order of these ids matters, so only those that are asked for are counted.
  const int64_t zxid = keys.get(index_key("zxid")).value_or(Value{}).number + 1;
  keys.put(index_key("zxid"), Value::integer(zxid));
  return Value::list({Value::string(path), Value::integer(zxid)});
}

Value exists(const Command& command, Keyspace& keys) {
  watch(keys, "node " + command[2], command[1]);
  return Value::integer(keys.get(command[2]) ? 1 : 0);
}

Value get(const Command& command, Keyspace& keys) {
  watch(keys, "node " + command[2], command[1]);
  return keys.get(command[2])->items[0];
}

Value set(const Command& command, Keyspace& keys) {
  Value node = *keys.get(command[2]);
  node.items[0] = Value::string(command[3]);
  keys.put(command[2], std::move(node));
  notify(keys, "node " + command[2], "changed");
  return Value::status("OK");
}

Value children(const Command& command, Keyspace& keys) {
  watch(keys, "children " + command[2], command[1]);
  const std::optional<Value>& names = keys.get(children_key(command[2]));
  if (!names) return Value::list({});
  const auto stem = [](const Value& name) {
    constexpr size_t kSequenceDigits = 10;
    const size_t size = name.text.size();
    const bool is_sequential =
        size >= kSequenceDigits &&
        name.text.find_first_not_of("0123456789", size - kSequenceDigits) == std::string::npos;
    return name.text.substr(0, is_sequential ? size - kSequenceDigits : size);
  };
  if (std::ranges::adjacent_find(names->items, std::not_equal_to(), stem) != names->items.end()) {
    keys.occurred.add(Occurrence::OrderOfNames);
  }
  return Value::list(names->items);
}

Value remove(const Command& command, Keyspace& keys) {
  if (const auto& names = keys.get(children_key(command[2])); names && !names->items.empty())
    return Value::error("NOTEMPTY");
  remove_node(keys, command[2]);
  return Value::status("OK");
}

/// Any request shows the server that its session is alive.
template <Value (*kRun)(const Command&, Keyspace&), bool kNeedsNode = true>
Value in_session(const Command& command, Keyspace& keys) {
  const std::string& path = checked_path(command[2]);
  if (!touch(keys, command[1])) return Value::error("SESSIONEXPIRED");
  return kNeedsNode && !keys.get(path) ? Value::error("NONODE") : kRun(command, keys);
}

Value execute(const Command& command, Keyspace& keys) {
  static const std::map<std::string, Operation> operations{
      {"connect", {connect, 3, 3, "SESSION TIMEOUT_MS"}},
      {"ping", {ping, 2, 2, "SESSION"}},
      {"close", {close, 2, 2, "SESSION"}},
      {"create",
       {in_session<create, false>, 4, 8, "SESSION PATH DATA [ephemeral] [sequential] [lasting-parents] [zxid]"}},
      {"exists", {in_session<exists, false>, 3, 3, "SESSION PATH", true}},
      {"get", {in_session<get>, 3, 3, "SESSION PATH", true}},
      {"set", {in_session<set>, 4, 4, "SESSION PATH DATA"}},
      {"children", {in_session<children>, 3, 3, "SESSION PATH", true}},
      {"delete", {in_session<remove>, 3, 3, "SESSION PATH"}}};
  return dispatch(operations, command, keys);
}

}  // namespace
}  // namespace locklab::consensus::zookeeper_model

namespace locklab {

const ServerModel& zookeeper() {
  static const ServerModel model = [] {
    ServerModel made = consensus::service_model("zookeeper", "session", consensus::zookeeper_model::execute);
    made.on_expire = [](const std::string& session) { return Command{"close", session}; };
    made.on_recover = [](const std::string& session) { return Command{"ping", session}; };
    made.failure.call_order = CallOrder::Kept;
    made.own_settings = {"servers.session"};
    made.wording.assumption = [](const Config& config) {
      return ", which grants sessions of " + in_words(config.servers.session);
    };
    return made;
  }();
  return model;
}

}  // namespace locklab
