#include "scenarios/sweep_parameter.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "results/document.hpp"
#include "scenarios/read.hpp"
#include "scenarios/write.hpp"
#include "sim/properties/property.hpp"

namespace locklab {
namespace {

const Json* find_at(const Json& root, const std::string& key) {
  const Json::json_pointer pointer("/" + boost::replace_all_copy(key, ".", "/"));
  return root.contains(pointer) ? &root.at(pointer) : nullptr;
}

std::string parent_of(const std::string& key) { return key.substr(0, key.rfind('.')); }

bool is_fault_max(const std::string& key) { return key.starts_with("faults.") && key.ends_with(".max"); }

}  // namespace

SweepParameter::SweepParameter(const Document& scenario, const std::string& key)
    : document_(std::make_shared<Document>(scenario)), key_(lower_case(key)) {
  // Whatever is wrong with the key or with the scenario comes out here. A fault's min and max limit each other.
  if (!is_valid_at(kLongestDuration) && !is_valid_at(0ms)) at(1s);
  if (key_ == "title" || key_ == "about" || key_.ends_with(".name")) {
    throw BadInput("--vary " + key_ + ": this is not a duration");
  }
  setting_ = find_setting(key_);
  if (key_ == "params.ttl") recovery_time_ = read_scenario(scenario).setup.recovery_time();
  if (is_fault_max(key_)) least_ = find_setting(parent_of(key_) + ".min").value_or(Range{}).low;
  if (!is_valid_at(least_)) least_ += 1ms;  // a lease, a period or a timeout
}

bool SweepParameter::is_valid_at(Duration value) const {
  try {
    at(value);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

/// As it was given, or else by default.
std::optional<Range> SweepParameter::find_setting(const std::string& key) const {
  if (const Json* given = find_at(document_->root(), key)) {
    return given->is_string() ? std::optional(parse_range(given->get<std::string>())) : std::nullopt;
  }
  if (is_fault_max(key_)) return std::nullopt;
  Document with_section = *document_;
  if (key.starts_with("faults.") && find_at(document_->root(), parent_of(key)) == nullptr) {
    with_section.set(parent_of(key), Json::object(), "--vary " + key);
  }
  Scenario scenario = read_scenario(with_section);
  scenario.given_params = scenario.setup.params;
  const Json filled_in = Json::parse(write_scenario(scenario));
  const Json* by_default =
      find_at(filled_in, key.starts_with("clients.") ? "workload" + key.substr(key.rfind('.')) : key);
  if (by_default == nullptr && key.ends_with(".start")) return Range(0ms, 2 * scenario.setup.lease().value_or(30s));
  return by_default != nullptr ? std::optional(parse_range(by_default->get<std::string>())) : std::nullopt;
}

Scenario SweepParameter::at(Duration value) const {
  const bool is_range = setting_ && !setting_->is_fixed();
  Document turned = *document_;
  turned.set(key_, spell(Range(is_range ? std::min(setting_->low, value) : value, value)), "--vary " + key_);
  Scenario scenario = read_scenario(turned);
  if (recovery_time_ && has_need(&Needs::recovery_time, scenario.setup.check))
    scenario.setup.recover_within = recovery_time_;
  return scenario;
}

std::optional<Duration> SweepParameter::only_adds_from() const {
  if (is_fault_max(key_)) return least_;
  return setting_ && !setting_->is_fixed() ? std::optional(setting_->low) : std::nullopt;
}

Range SweepParameter::usual_range() const {
  Duration leases = 60s;
  if (const std::optional<Range> ttl = find_setting("params.ttl")) leases = 2 * ttl->high;
  if (key_.ends_with(".min")) return {0ms, find_setting(parent_of(key_) + ".max").value_or(Range{}).high};
  const bool is_range = setting_ && !setting_->is_fixed();
  return {is_range ? setting_->low : 0ms, std::min(std::max(leases, 2 * own()), kLongestDuration)};
}

}  // namespace locklab
