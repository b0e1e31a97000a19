#include "sim/base/config.hpp"

#include <fmt/format.h>

namespace locklab {

std::optional<Duration> Config::lease() const {
  const auto ttl = params.find("ttl");
  if (ttl == params.end() || ttl->second == ParamValue(0ms)) return std::nullopt;
  return std::get<Duration>(ttl->second);
}

Duration Config::recovery_time() const { return recover_within.value_or(lease() ? 2 * *lease() : Duration(60s)); }

Duration Config::release_limit() const {
  return std::min(
      std::max<Duration>({60s, 2 * lease().value_or(0ms), 20 * network.timeout, 40 * network.latency.high}),
      kLongestDuration);
}

bool Config::has_pinned_fault() const {
  return std::ranges::any_of(faults, [](const Fault& fault) { return fault.is_on() && fault.at; });
}

uint64_t Config::param_bit(const std::string& name) const {
  return uint64_t{1} << std::min<ptrdiff_t>(std::distance(params.begin(), params.find(name)), 63);
}

std::string Config::name(ProcessId process) const {
  return index(process) < clients.size() ? clients[process].name : "probe";
}

std::string Config::name(ClientId client) const {
  std::string process = name(id_at<ProcessId>(index(client) / workload.threads));
  if (workload.threads == 1 || client == recovery_client()) return process;
  return fmt::format("{}.{}", process, index(client) % workload.threads + 1);
}

std::string Config::lock_name(uint32_t lock) const {
  return key_prefix + (workload.keys == 1 ? "lock" : "lock:" + std::to_string(lock + 1));
}

std::string default_client_name(size_t position) {
  constexpr size_t kLetters = 26;
  const std::string last(1, static_cast<char>('A' + position % kLetters));
  return position < kLetters ? last : default_client_name(position / kLetters - 1) + last;
}

}  // namespace locklab
