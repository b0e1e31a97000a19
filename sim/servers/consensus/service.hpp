#pragma once

#include <map>
#include "sim/servers/keyspace.hpp"
#include "sim/servers/server_model.hpp"

namespace locklab::consensus {

// What the models of ZooKeeper and etcd share. Each keeps a session or a lease as a key that expires, and that
// lists the keys which go with it. Those are Lists whose number is their place in line.

struct Operation {
  Value (*run)(const Command&, Keyspace&);
  size_t least_words;
  size_t most_words;
  const char* usage;
  bool can_be_watched = false;
};

/// By the command's first word. Throws BadInput for what is not modelled.
Value dispatch(const std::map<std::string, Operation>& operations, const Command& command, Keyspace& keys);

int64_t whole_number(const std::string& text, int64_t least, int64_t most);

inline Key lease_key(const std::string& name) { return {name, Key::Scope::Lease}; }
inline Key index_key(const std::string& name) { return {name, Key::Scope::Index}; }

/// Changes the items of a List in place. A missing key counts as an empty List.
template <class Edit>
void edit_list(Keyspace& keys, const Key& key, Edit edit) {
  Value list = keys.get(key).value_or(Value::list({}));
  edit(list.items);
  if (list == Value::list({})) return keys.erase(key);
  keys.put(key, std::move(list));
}

inline void add_name(Keyspace& keys, const Key& list, const std::string& name) {
  edit_list(keys, list, [&](std::vector<Value>& items) { items.push_back(Value::string(name)); });
}

inline void remove_name(Keyspace& keys, const Key& list, const std::string& name) {
  if (!keys.get(list)) return;
  edit_list(keys, list, [&](std::vector<Value>& items) {
    std::erase_if(items, [&](const Value& item) { return item.text == name; });
  });
}

/// The text of a List that is a session or a lease, and of one that goes with such.
constexpr const char* kOwner = "owner";
constexpr const char* kOwned = "owned";
/// The text of a node that is there only to be a parent.
constexpr const char* kContainer = "container";

/// `lease` is what the service calls one.
ServerModel service_model(std::string name, std::string lease, Value (*execute)(const Command&, Keyspace&));

}  // namespace locklab::consensus
