#include <fmt/format.h>
#include <charconv>
#include <cmath>
#include <set>
#include "results/text.hpp"
#include "sim/servers/redis/commands.hpp"

namespace locklab::redis_model {
namespace {

double score_in(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double score = NAN;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), score).ptr;
  if (end != text.data() + text.size() || std::isnan(score)) throw Refusal{"ERR value is not a valid float"};
  return score;
}

std::string spell_score(double score) { return fmt::format("{:.17g}", score + 0.0); }

struct Member {
  double score;
  std::string name;

  auto operator<=>(const Member&) const = default;
};
using Members = std::vector<Member>;

Members members_of(Keyspace& keys, const std::string& key) {
  Members members;
  for (const Value& pair : items_of(keys, key, "zset"))
    members.push_back({score_in(pair.items[1].text), pair.items[0].text});
  return members;
}

void store_members(Keyspace& keys, const std::string& key, Members members) {
  std::sort(members.begin(), members.end());
  if (std::ranges::adjacent_find(members, {}, &Member::score) != members.end())
    keys.occurred.add(Occurrence::OrderOfNames);
  std::vector<Value> pairs;
  for (const Member& member : members) pairs.push_back(pair_of(member.name, spell_score(member.score)));
  store_items(keys, key, "zset", std::move(pairs));
}

Value as_reply(std::span<const Member> members, bool with_scores) {
  Value reply = Value::list({});
  for (const Member& member : members) {
    reply.items.push_back(Value::string(member.name));
    if (with_scores) reply.items.push_back(Value::string(spell_score(member.score)));
  }
  return reply;
}

template <class Goes>
Value remove_members(Keyspace& keys, const std::string& key, Goes goes) {
  Members members = members_of(keys, key);
  const size_t removed = std::erase_if(members, goes);
  if (removed != 0) store_members(keys, key, std::move(members));
  return count_of(removed);
}

/// Two bounds, each of which leaves out its own score if it begins with a bracket.
auto scores_between(std::string_view low, std::string_view high) {
  const bool above = low.starts_with('(');
  const bool below = high.starts_with('(');
  return [=, least = score_in(low.substr(above ? 1 : 0)),
          most = score_in(high.substr(below ? 1 : 0))](const Member& member) {
    return (above ? member.score > least : member.score >= least) &&
           (below ? member.score < most : member.score <= most);
  };
}

/// Gives ZADD's options, and leaves `at` at the first score.
std::set<std::string> zadd_options(const Command& command, size_t& at) {
  static const std::set<std::string> known{"nx", "xx", "gt", "lt", "ch"};
  std::set<std::string> options;
  for (; at < command.size() && known.contains(lower_case(command[at])); ++at)
    options.insert(lower_case(command[at]));
  if (at < command.size() && lower_case(command[at]) == "incr") not_modelled("ZADD with INCR");
  const size_t exclusive = options.count("nx") + options.count("gt") + options.count("lt");
  if (at == command.size() || (command.size() - at) % 2 != 0 || exclusive > 1 ||
      (options.contains("nx") && options.contains("xx"))) {
    refuse_syntax();
  }
  return options;
}

Value zadd(const Command& command, Keyspace& keys) {
  size_t at = 2;
  const std::set<std::string> options = zadd_options(command, at);
  Members given;
  for (; at < command.size(); at += 2) given.push_back({score_in(command[at]), command[at + 1]});

  Members members = members_of(keys, command[1]);
  size_t added = 0;
  size_t moved = 0;
  for (const Member& member : given) {
    const auto old = std::ranges::find(members, member.name, &Member::name);
    if (old == members.end()) {
      if (options.contains("xx")) continue;
      members.push_back(member);
      ++added;
    } else if (!options.contains("nx") && member.score != old->score &&
               !options.contains(member.score > old->score ? "lt" : "gt")) {
      old->score = member.score;
      ++moved;
    }
  }
  if (added + moved != 0) store_members(keys, command[1], std::move(members));
  return count_of(added + (options.contains("ch") ? moved : 0));
}

Value zscore(const Command& command, Keyspace& keys) {
  const Members members = members_of(keys, command[1]);
  const auto member = std::ranges::find(members, command[2], &Member::name);
  return member == members.end() ? Value{} : Value::string(spell_score(member->score));
}

Value zincrby(const Command& command, Keyspace& keys) {
  const double step = score_in(command[2]);
  const Value old = zscore({"ZSCORE", command[1], command[3]}, keys);
  const std::string total = spell_score(step + (old.is_nil() ? 0 : score_in(old.text)));
  zadd({"ZADD", command[1], total, command[3]}, keys);
  keys.manner(command[1]).is_increment = true;
  return Value::string(total);
}

Value zrank(const Command& command, Keyspace& keys) {
  if (command.size() > 3) not_modelled("ZRANK with " + command[3]);
  const Members members = members_of(keys, command[1]);
  const auto member = std::ranges::find(members, command[2], &Member::name);
  return member == members.end() ? Value{} : Value::integer(member - members.begin());
}

Value zcard(const Command& command, Keyspace& keys) { return count_of(members_of(keys, command[1]).size()); }

Value zcount(const Command& command, Keyspace& keys) {
  const auto is_within = scores_between(command[2], command[3]);
  return Value::integer(std::ranges::count_if(members_of(keys, command[1]), is_within));
}

Members ranked(const Command& command, Keyspace& keys) {
  const int64_t from = integer_in(command[2]);
  const int64_t to = integer_in(command[3]);
  const Members members = members_of(keys, command[1]);
  const auto [first, end] = span_in(from, to, members.size());
  return {members.data() + first, members.data() + end};
}

Value zrange(const Command& command, Keyspace& keys) {
  for (const std::string& option : words_from(command, 4)) {
    if (lower_case(option) != "withscores") not_modelled("ZRANGE with " + option);
  }
  return as_reply(ranked(command, keys), command.size() > 4);
}

Value zrangebyscore(const Command& command, Keyspace& keys) {
  bool with_scores = false;
  int64_t skipped = 0;
  int64_t most = -1;
  for (size_t at = 4; at < command.size(); ++at) {
    if (lower_case(command[at]) == "withscores") {
      with_scores = true;
      continue;
    }
    if (lower_case(command[at]) != "limit" || at + 2 >= command.size()) refuse_syntax();
    skipped = integer_in(command[++at]);
    most = integer_in(command[++at]);
  }
  const auto is_within = scores_between(command[2], command[3]);
  Members chosen;
  int64_t seen = 0;
  for (const Member& member : members_of(keys, command[1])) {
    if (is_within(member) && skipped >= 0 && seen++ >= skipped && std::ssize(chosen) != most)
      chosen.push_back(member);
  }
  return as_reply(chosen, with_scores);
}

Value zrem(const Command& command, Keyspace& keys) {
  return remove_members(keys, command[1], [&](const Member& member) {
    return std::ranges::count(words_from(command, 2), member.name) != 0;
  });
}

Value zremrangebyscore(const Command& command, Keyspace& keys) {
  return remove_members(keys, command[1], scores_between(command[2], command[3]));
}

Value zremrangebyrank(const Command& command, Keyspace& keys) {
  const Members going = ranked(command, keys);
  return remove_members(keys, command[1],
                        [&](const Member& member) { return std::ranges::count(going, member) != 0; });
}

Value zpopmin(const Command& command, Keyspace& keys) {
  if (command.size() > 2) not_modelled("ZPOPMIN with a count");
  const Command first{"ZRANGE", command[1], "0", "0"};
  Value popped = as_reply(ranked(first, keys), true);
  zremrangebyrank(first, keys);
  return popped;
}

}  // namespace

Handlers sorted_sets() {
  return {{"zadd", {zadd, -4}},
          {"zscore", {zscore, 3}},
          {"zincrby", {zincrby, 4}},
          {"zrank", {zrank, -3}},
          {"zcard", {zcard, 2}},
          {"zcount", {zcount, 4}},
          {"zrange", {zrange, -4}},
          {"zrangebyscore", {zrangebyscore, -4}},
          {"zrem", {zrem, -3}},
          {"zremrangebyscore", {zremrangebyscore, 4}},
          {"zremrangebyrank", {zremrangebyrank, 4}},
          {"zpopmin", {zpopmin, -2}}};
}

}  // namespace locklab::redis_model
