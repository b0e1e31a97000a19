#pragma once

#include <vector>

#include <span>

#include "checker/scramble.hpp"
#include "sim/code/setup.hpp"

namespace locklab {

/// Seeds one stream of related choices, such as the latencies of one client's requests. Its lowest bits are the
/// stream's bias, which leans all its choices one way: that is how a whole fan-out comes to be fast.
class Gene {
 public:
  static constexpr uint32_t kBiases = 8;

  Gene() = default;
  explicit Gene(uint64_t bits) : bits_(bits) {}

  uint32_t bias_number() const { return bits_ % kBiases; }
  /// Random bits. The step is a multiple of kBiases, so the bias stays.
  uint64_t draw() { return scramble(bits_ += kStep); }
  void skip(size_t draws) { bits_ += draws * kStep; }
  bool operator==(const Gene&) const = default;

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c18U;
  uint64_t bits_ = 0;
};

/// What a gene decides.
enum class Stream : uint8_t { Start, Work, Request, Reply, Timer, Server, Inject, Fault };
constexpr size_t kStreams = 8;

constexpr Stream stream_of(ChoiceKind kind) {
  switch (kind) {
    case ChoiceKind::Start: return Stream::Start;
    case ChoiceKind::Work: return Stream::Work;
    case ChoiceKind::Request: return Stream::Request;
    case ChoiceKind::Reply:
    case ChoiceKind::Push: return Stream::Reply;
    case ChoiceKind::Retry:
    case ChoiceKind::Timeout:
    case ChoiceKind::Patience:
    case ChoiceKind::Sleep: return Stream::Timer;
    case ChoiceKind::Expiry:
    case ChoiceKind::Copy:
    case ChoiceKind::Block:
    case ChoiceKind::Linger:
    case ChoiceKind::Newcomer:
    case ChoiceKind::Recovery: return Stream::Server;
    case ChoiceKind::Inject: return Stream::Inject;
    default: return Stream::Fault;
  }
}

/// A schedule that is filled in on demand. Each client has a gene for each stream, and each kind of fault has
/// two, so a change to one gene leaves the rest of the run much as it was.
class Genome {
 public:
  explicit Genome(const Setup& setup)
      : genes_(kWorldGenes + (setup.contenders() + 1) * kStreams),
        has_faults_(std::ranges::any_of(setup.faults, &Fault::is_on)) {}

  void randomise(uint64_t seed) {
    Gene source(seed);
    fault_mask() = Gene(source.draw());
    const size_t first = has_faults_ ? 1 : kWorldGenes;
    source.skip(first - 1);
    for (Gene& gene : std::span(genes_).subspan(first)) gene = Gene(source.draw());
  }

  /// Replaces a few of the genes that a run drew from. `spent` is this genome after that run.
  void mutate(uint64_t seed, const Genome& spent) {
    Gene source(seed);
    size_t changes = 1 + source.draw() % 3;
    for (size_t tries = 0; changes > 0 && tries < genes_.size(); ++tries) {
      const size_t position = (source.draw() >> 32U) * genes_.size() >> 32U;
      if (genes_[position] == spent.genes_[position]) continue;
      genes_[position] = Gene(source.draw());
      --changes;
    }
  }

  /// Kinds share a fixed number of streams, so that a new kind changes no search that does without it.
  static uint32_t stream_of(FaultKind kind) { return index(kind) % kFaultStreams; }

  Gene& gene_for(const ChoiceId& label, Stream stream) {
    if (label.client != kNo<ClientId>) return genes_[kWorldGenes + index(label.client) * kStreams + index(stream)];
    if (label.fault == kNo<FaultKind>) return fault_mask();
    return genes_[1 + 2 * stream_of(label.fault) + (stream == Stream::Inject ? 0 : 1)];
  }
  /// What is left: which faults are on in this run, and how readily they strike.
  Gene& fault_mask() { return genes_[0]; }

 private:
  static constexpr uint32_t kFaultStreams = 13;
  static constexpr size_t kWorldGenes = 1 + 2 * kFaultStreams;
  std::vector<Gene> genes_;
  bool has_faults_;
};

}  // namespace locklab
