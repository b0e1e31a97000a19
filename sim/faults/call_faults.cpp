#include "sim/faults/fault.hpp"

// The faults that hit one call. Whatever carries the calls asks `Faults::at_call` for each effect.

namespace locklab::faults {

FaultSpec lost_request() { return {.trigger = Trigger::AtCall, .effect = CallEffect::DropRequest}; }

FaultSpec lost_reply() { return {.trigger = Trigger::AtCall, .effect = CallEffect::DropReply}; }

FaultSpec error() { return {.trigger = Trigger::AtCall, .effect = CallEffect::Reject}; }

FaultSpec interrupt() {
  return {.trigger = Trigger::AtCall, .targets = Targets::Clients, .effect = CallEffect::Interrupt};
}

}  // namespace locklab::faults
