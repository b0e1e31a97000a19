#include <charconv>
#include <regex>

#include "results/text.hpp"
#include "sim/world/parts.hpp"

// A key has parts: its fields, members or elements, or just itself. A contender that writes a part has a claim on
// it until its release begins. An entry's `ownership` is 0 for nobody's; or the round in which its writer wrote all
// of it; or kSeveral plus the ValueId of a list of claims.

namespace locklab::records {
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
using Parts = std::vector<Part>;

bool is_good(const World& w, ClientId client, uint32_t round) {
  const Contender& me = w.state.contenders[client];
  return round != 0 && me.round == round &&
         ((me.stage >= Stage::Acquiring && me.stage <= Stage::Working) || me.is_confirming);
}

/// The round that a write of this client's is claimed in, or 0.
uint32_t claiming_round(const World& w, ClientId client) {
  const uint32_t round = w.state.contenders[client].round;
  return is_good(w, client, round) ? round : 0;
}

Parts parts_of(const World& w, ValueId value) {
  return value == kNo<ValueId> ? Parts{} : w.server_kind().parts(w.symbols.values[value]);
}

const Part* find_part(const Parts& parts, const std::string& name) {
  const auto found = std::ranges::find(parts, name, &Part::name);
  return found == parts.end() ? nullptr : &*found;
}

/// Those that still stand.
Claims claims_on(const World& w, const Entry& entry, const Parts& parts) {
  Claims claims;
  if (const ValueId list = entry.claims(); list != kNo<ValueId>) {
    for (const Value& item : w.symbols.values[list].items) {
      claims.push_back({item.text, static_cast<ClientId>(item.items[0].number),
                        static_cast<uint32_t>(item.items[1].number), item.number != 0});
    }
  } else {
    for (const Part& part : parts) claims.push_back({part.name, entry.writer, entry.ownership});
  }
  std::erase_if(claims, [&](const Claim& claim) { return !is_good(w, claim.client, claim.round); });
  return claims;
}

uint32_t ownership_of(World& w, Claims claims, const Parts& parts, ClientId writer) {
  if (claims.empty()) return 0;
  std::sort(claims.begin(), claims.end());
  const auto is_writers = [&](const Claim& claim) { return claim.client == writer && !claim.is_share; };
  if (claims.size() == parts.size() && std::ranges::all_of(claims, is_writers)) return claims.front().round;
  Value list = Value::list({});
  for (const Claim& claim : claims) {
    list.items.push_back({Value::Kind::List,
                          claim.is_share ? 1 : 0,
                          claim.part,
                          {Value::integer(index(claim.client)), Value::integer(claim.round)}});
  }
  return Entry::kSeveral | index(w.symbols.values.id_of(list));
}

/// The numbers in the text that are wall-clock times, in seconds, ms, µs or ns.
std::vector<Duration> times_in(const std::string& text, Duration now) {
  constexpr Duration kNear = 365 * 24h;
  constexpr size_t kLongestText = 1'000;
  static const std::regex number(R"(\d+(\.\d+)?(e\+?\d+)?)");
  std::vector<Duration> times;
  const char* const end = text.data() + std::min(text.size(), kLongestText);
  for (std::cregex_iterator found(text.data(), end, number); found != std::cregex_iterator(); ++found) {
    double value = 0;
    std::from_chars((*found)[0].first, (*found)[0].second, value);
    for (const double ms : {value * 1e3, value, value / 1e3, value / 1e6}) {
      if (std::abs(ms - static_cast<double>(now.count())) < static_cast<double>(kNear.count()))
        times.emplace_back(std::llround(ms));
    }
  }
  return times;
}

/// A time that its writer took to be in the future is a deadline. Any other is a start, from which a lease counts.
void note_deadlines(World& w, const Entry& old, const Change& change, const Event& request) {
  const auto reading = w.clock_notes.readings.find(request.client);
  if (reading == w.clock_notes.readings.end()) return;
  const auto [shown, at] = reading->second;
  const Parts before = parts_of(w, old.value);
  for (const Part& part : parts_of(w, change.value)) {
    const Part* was = find_part(before, part.name);
    const std::vector<Duration> times =
        was != nullptr && *was == part ? std::vector<Duration>{} : times_in(part.name + " " + part.content, shown);
    if (times.empty()) continue;
    const Duration ahead = std::ranges::max(times) - shown;
    if (ahead <= 0ms && !w.setup.lease()) continue;
    w.clock_notes.deadlines[{request.client, request.node, change.key, part.name}] =
        at + ahead + (ahead > 0ms ? 0ms : *w.setup.lease());
  }
}

/// One change to a key on which somebody else may have a claim.
class Hearing {
 public:
  Hearing(World& world, const Entry& old, const Change& change, const Event& request)
      : w(world),
        old_(old),
        change_(change),
        request_(request),
        before_(parts_of(w, old.value)),
        after_(parts_of(w, change.value)) {}

  Ruling rule() {
    const Claims claims = claims_on(w, old_, before_);
    Claims own = own_claims(claims);
    const bool sender_shares = !own.empty() || std::ranges::any_of(before_, [&](const Part& was) {
      const auto is_anothers = [&](const Claim& claim) {
        return claim.part == was.name && claim.client != request_.client;
      };
      return is_overwritten(was) && std::ranges::none_of(claims, is_anothers);
    });
    Ruling ruling;
    Claims kept;
    for (Claim claim : claims) {
      if (claim.client == request_.client) continue;
      const Part& was = *find_part(before_, claim.part);
      const bool is_taken = is_overwritten(was) && !is_counted(was);
      claim.is_share |= is_counted(was);
      if ((is_taken || changes_expiry(was, sender_shares)) && is_protected(claim, was))
        ruling.victim = claim.client;
      if (!is_taken) kept.push_back(claim);
    }
    kept.insert(kept.end(), own.begin(), own.end());
    ruling.ownership = ownership_of(w, std::move(kept), after_, change_.is_signed ? request_.client : old_.writer);
    return ruling;
  }

 private:
  bool is_named_as_lock() const { return index(change_.key) < w.setup.workload.keys; }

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
    return (change_.manner.was_read && std::abs(*to - *from) == 1) || (!is_named_as_lock() && !old_.view().expires);
  }

  /// The expiry of a queue, or of a key that the sender shares, is nobody's; but it must not be brought forward.
  bool changes_expiry(const Part& was, bool sender_shares) const {
    if (change_.expiry == Expiry::Kept) return false;
    if (!sender_shares && was.kind != Part::Kind::Place) return true;
    if (change_.expiry != Expiry::Renewed || !old_.view().expires || change_.manner.was_timed) return false;
    return change_.ttl.high + 1s < index(w.state.events[old_.deadline].slot) * 1s;
  }

  Claims own_claims(const Claims& claims) const {
    const uint32_t round = claiming_round(w, request_.client);
    Claims own;
    for (const Part& part : after_) {
      const Part* was = find_part(before_, part.name);
      const auto had = std::ranges::find_if(
          claims, [&](const Claim& claim) { return claim.client == request_.client && claim.part == part.name; });
      if (was == nullptr || is_overwritten(*was)) {
        own.push_back({part.name, request_.client, round, was != nullptr && is_counted(*was)});
      } else if (had != claims.end()) {
        own.push_back(*had);
      }
    }
    return own;
  }

  /// A record is protected from its writing; anything else only while its writer holds the lock.
  bool is_protected(const Claim& claim, const Part& part) const {
    const bool is_record =
        !claim.is_share && (part.kind == Part::Kind::Lease ||
                            (part.kind == Part::Kind::Data && (is_named_as_lock() || old_.view().expires)));
    return (is_record || w.state.contenders[claim.client].holds) && !has_lapsed(claim);
  }

  /// By the deadline in the part itself; or if the key has no expiry of its own, by one that is kept elsewhere.
  bool has_lapsed(const Claim& claim) const {
    if (change_.manner.finds_lapsed) return true;
    const auto& deadlines = w.clock_notes.deadlines;
    if (const auto own = deadlines.find({claim.client, request_.node, change_.key, claim.part});
        own != deadlines.end()) {
      return own->second <= w.scheduler.now();
    }
    if (old_.view().expires) return false;
    std::optional<Instant> last;
    for (const auto& [place, deadline] : deadlines) {
      if (std::get<ClientId>(place) == claim.client && std::get<NodeId>(place) == request_.node)
        last = std::max(last.value_or(deadline), deadline);
    }
    return last ? *last <= w.scheduler.now() : w.state.contenders[claim.client].has_lapsed;
  }

  World& w;  // NOLINT(readability-identifier-naming): as in every other part of the world
  const Entry& old_;
  const Change& change_;
  const Event& request_;
  const Parts before_;
  const Parts after_;
};

}  // namespace

Ruling judge(World& w, const Entry& old, const Change& change, const Event& request) {
  if (change.is_signed && change.value != kNo<ValueId>) w.tally.occurred.add(Occurrence::RecordWrite);
  if (change.is_hidden) return {};
  const uint32_t round = claiming_round(w, request.client);
  const bool is_alone = !old.exists() || (old.claims() == kNo<ValueId> && old.writer == request.client);
  const Ruling ruling =
      is_alone ? Ruling{change.is_signed ? round : old.ownership} : Hearing(w, old, change, request).rule();
  if (change.expiry == Expiry::Renewed && ruling.victim == kNo<ClientId>)
    w.state.contenders[request.client].has_lapsed = false;
  if (!w.clock_notes.readings.empty() && change.is_signed) note_deadlines(w, old, change, request);
  return ruling;
}

void on_start(World& w, ClientId client) {
  if (w.clock_notes.deadlines.empty()) return;
  std::erase_if(w.clock_notes.deadlines,
                [&](const auto& entry) { return std::get<ClientId>(entry.first) == client; });
}

void on_expire(World& w, const Entry& entry) {
  if (entry.claims() == kNo<ValueId> && is_good(w, entry.writer, entry.ownership)) {
    w.state.contenders[entry.writer].has_lapsed = true;
  }
}

void note_reading(World& w, ClientId client, Duration wall_time) {
  if (w.setup.check.has(Property::OwnerRelease)) w.clock_notes.readings[client] = {wall_time, w.scheduler.now()};
}

}  // namespace locklab::records
