#include "sim/properties/property.hpp"

namespace locklab {

const PropertySpec& spec_of(Property property) {
#define LOCKLAB_SPEC(Name, function, text) properties::function(),
  static const std::array specs{LOCKLAB_PROPERTIES(LOCKLAB_SPEC)};
#undef LOCKLAB_SPEC
  return specs.at(index(property));
}

Properties with_need(bool Needs::*need, Properties properties) {
  for (const Property property : each<Property>()) {
    if (!(spec_of(property).needs.*need)) properties.remove(property);
  }
  return properties;
}

std::string why_uncontended(const Config& config, const Coverage& seen) {
  if (seen.occurred.has(Occurrence::Contention)) return "";
  return std::string("no two clients ever want the same lock at the same time; ") +
         (config.contenders() > config.workload.keys ? "let their starts overlap, as they do without workload.start"
                                                     : "add a client");
}

}  // namespace locklab
