#include "sim/properties/property.hpp"

namespace locklab::properties {
namespace {

/// What is left of the stock and what has been sold add up to what there was.
class NoLostUpdate final : public Monitor {
 public:
  explicit NoLostUpdate(const MonitorContext& context) : Monitor(context, {TraceEvent::Kind::StockWritten}) {}

  void observe(const TraceEvent& written) override {
    note_exercised();
    const Stock::Item& item = item_of(written.client);
    if (item.left + item.sold != config.resource->stock || item.sold > config.resource->stock)
      violate({.client = written.client});
  }

  Explanation explain(const TraceEvent& broken, const ViolationWords& /*words*/) const override {
    const Stock::Item& item = item_of(broken.client);
    const int64_t at_first = config.resource->stock;
    return {item.sold > at_first ? fmt::format("{} items were sold from a stock of {}", item.sold, at_first)
                                 : fmt::format("{} items were sold, but the stock went from {} to {}", item.sold,
                                               at_first, item.left),
            "the item is sold again", "One write was based on a count that another had already changed."};
  }

 private:
  const Stock::Item& item_of(ClientId client) const { return workload.stock().item(workload.role(client).lock); }
};

std::string why_nothing_is_lost(const Config& config, const Coverage& seen) {
  if (seen.exercised.has(Property::NoLostUpdate)) return why_uncontended(config, seen);
  return "nothing was ever written to the resource; see that confirm returns true, and that the guard lets a "
         "write through";
}

}  // namespace

PropertySpec no_lost_update() {
  return {.make = make_monitor<NoLostUpdate>,
          .why_unexercised = why_nothing_is_lost,
          .is_default = [](const Config& config, bool /*has_release*/) { return config.resource.has_value(); },
          .refusal =
              [](const Config& config) {
                return std::string(config.resource ? "" : "needs a resource; set resource.stock");
              }};
}

}  // namespace locklab::properties
