#include "sim/properties/owner_release/claims.hpp"

#include "results/text.hpp"

namespace locklab::properties {
namespace {

struct Claim {
  std::string part;
  ClientId client{};
  uint32_t round = 0;
  /// Others count in the same part, so it is nobody's record.
  bool is_share = false;
  auto operator<=>(const Claim&) const = default;
};
using Claims = std::vector<Claim>;

const Part* find_part(const std::vector<Part>& parts, const std::string& name) {
  const auto found = std::ranges::find(parts, name, &Part::name);
  return found == parts.end() ? nullptr : &*found;
}

class SharedChange {
 public:
  SharedChange(const Claimants& claimants, const TraceEvent& changing)
      : claimants_(claimants),
        sender_(changing.client),
        node_(changing.node),
        key_(*changing.change),
        change_(*key_.change),
        before_(claimants.parts_of(key_, key_.old_value)),
        after_(claimants.parts_of(key_, change_.value)) {}

  ClientId judge() {
    const Claims claims = standing_claims();
    Claims kept = own_claims(claims);
    const bool sender_shares = !kept.empty() || std::ranges::any_of(before_, [&](const Part& was) {
      const auto is_anothers = [&](const Claim& claim) {
        return claim.part == was.name && claim.client != sender_;
      };
      return is_overwritten(was) && std::ranges::none_of(claims, is_anothers);
    });
    ClientId victim = kNo<ClientId>;
    for (Claim claim : claims) {
      if (claim.client == sender_) continue;
      const Part& was = *find_part(before_, claim.part);
      const bool is_taken = is_overwritten(was) && !is_counted(was);
      claim.is_share |= is_counted(was);
      if ((is_taken || changes_expiry(was, sender_shares)) && is_protected(claim, was)) victim = claim.client;
      if (!is_taken) kept.push_back(claim);
    }
    key_.annotation = annotation_of(std::move(kept));
    return victim;
  }

 private:
  Claims standing_claims() const {
    Claims claims;
    if (const ValueId list = key_.annotation.value(); list != kNo<ValueId>) {
      for (const Value& item : claimants_.symbols.values[list].items) {
        claims.push_back({item.text, static_cast<ClientId>(item.items[0].number),
                          static_cast<uint32_t>(item.items[1].number), item.number != 0});
      }
    } else {
      for (const Part& part : before_) claims.push_back({part.name, key_.old_writer, key_.annotation.number()});
    }
    std::erase_if(claims, [&](const Claim& claim) { return !claimants_.stands(claim.client, claim.round); });
    return claims;
  }

  Annotation annotation_of(Claims claims) const {
    if (claims.empty()) return {};
    std::sort(claims.begin(), claims.end());
    const ClientId writer = change_.is_signed ? sender_ : key_.old_writer;
    const auto is_writers = [&](const Claim& claim) { return claim.client == writer && !claim.is_share; };
    if (claims.size() == after_.size() && std::ranges::all_of(claims, is_writers))
      return Annotation(claims.front().round);
    Value list = Value::list({});
    for (const Claim& claim : claims) {
      list.items.push_back({Value::Kind::List,
                            claim.is_share ? 1 : 0,
                            claim.part,
                            {Value::integer(index(claim.client)), Value::integer(claim.round)}});
    }
    return Annotation(claimants_.symbols.values.id_of(list));
  }

  bool is_named_as_lock() const { return index(change_.key) < claimants_.config.workload.keys; }

  /// It is gone, or different; or it is the whole key, and has been written anew.
  bool is_overwritten(const Part& was) const {
    const Part* now = find_part(after_, was.name);
    return now == nullptr || now->content != was.content || (was.name.empty() && change_.is_signed);
  }

  /// By an increment; by reading a number and writing the next; or in a key that is only a number beside the lock.
  bool is_counted(const Part& was) const {
    const Part* now = find_part(after_, was.name);
    if (now == nullptr || now->content == was.content) return false;
    if (change_.manner.is_increment) return true;
    const std::optional<int64_t> from = plain_integer(was.content);
    const std::optional<int64_t> to = plain_integer(now->content);
    constexpr int64_t kLargestCount = 1'000'000'000;
    if (!from || !to || std::max(*from, *to) > kLargestCount || std::min(*from, *to) < -kLargestCount) return false;
    return (change_.manner.was_read && std::abs(*to - *from) == 1) || (!is_named_as_lock() && !key_.old_ttl);
  }

  /// The expiry of a queue, or of a key that the sender shares, is nobody's; but it must not be brought forward.
  bool changes_expiry(const Part& was, bool sender_shares) const {
    if (change_.expiry == Expiry::Kept) return false;
    if (!sender_shares && was.kind != Part::Kind::Place) return true;
    if (change_.expiry != Expiry::Renewed || !key_.old_ttl || change_.manner.was_timed) return false;
    return change_.ttl.high + 1s < *key_.old_ttl;
  }

  Claims own_claims(const Claims& claims) const {
    Claims own;
    for (const Part& part : after_) {
      const Part* was = find_part(before_, part.name);
      const auto had = std::ranges::find_if(
          claims, [&](const Claim& claim) { return claim.client == sender_ && claim.part == part.name; });
      if (was == nullptr || is_overwritten(*was)) {
        own.push_back({part.name, sender_, claimants_.claiming_round(sender_), was != nullptr && is_counted(*was)});
      } else if (had != claims.end()) {
        own.push_back(*had);
      }
    }
    return own;
  }

  /// A record is protected from its writing; anything else only while its writer holds the lock.
  bool is_protected(const Claim& claim, const Part& part) const {
    const bool is_record =
        !claim.is_share &&
        (part.kind == Part::Kind::Lease || (part.kind == Part::Kind::Data && (is_named_as_lock() || key_.old_ttl)));
    return (is_record || claimants_.workload.contender(claim.client).holds) && !has_lapsed(claim);
  }

  /// By the deadline in the part itself; or if the key has no expiry of its own, by one that is kept elsewhere.
  bool has_lapsed(const Claim& claim) const {
    if (change_.manner.finds_lapsed) return true;
    std::optional<Instant> deadline = claimants_.deadlines.in_part(claim.client, node_, change_.key, claim.part);
    if (!deadline && key_.old_ttl) return false;
    if (!deadline) deadline = claimants_.deadlines.last_of(claim.client, node_);
    return deadline ? *deadline <= claimants_.kernel.now() : claimants_.has_lapsed[claim.client];
  }

  const Claimants& claimants_;
  const ClientId sender_;
  const NodeId node_;
  KeyChange& key_;
  const Change& change_;
  const std::vector<Part> before_;
  const std::vector<Part> after_;
};

}  // namespace

ClientId judge_shared_change(const Claimants& claimants, const TraceEvent& changing) {
  return SharedChange(claimants, changing).judge();
}

}  // namespace locklab::properties
