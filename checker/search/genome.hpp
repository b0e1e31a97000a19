#pragma once

#include <vector>

#include "checker/scramble.hpp"
#include "sim/setup.hpp"

namespace locklab {

/// Seeds one stream of related choices, such as the latencies of one client's requests. Its lowest bits are the
/// stream's mood, which leans all its choices one way: that is how a whole fan-out comes to be fast.
class Gene {
 public:
  static constexpr uint32_t kMoods = 8;

  Gene() = default;
  explicit Gene(uint64_t bits) : bits_(bits) {}

  uint32_t mood() const { return bits_ % kMoods; }
  /// Random bits. The step is a multiple of kMoods, so the mood stays.
  uint64_t draw() { return scramble(bits_ += 0x9e3779b97f4a7c18U); }
  bool operator==(const Gene&) const = default;

 private:
  uint64_t bits_ = 0;
};

/// What a gene decides.
enum class Trait : uint8_t { Start, Work, Request, Reply, Timer, Server, Strike, Fault };
constexpr size_t kTraits = 8;

constexpr Trait trait_of(Topic topic) {
  switch (topic) {
    case Topic::Start: return Trait::Start;
    case Topic::Work: return Trait::Work;
    case Topic::Request: return Trait::Request;
    case Topic::Reply:
    case Topic::Push: return Trait::Reply;
    case Topic::Retry:
    case Topic::Timeout:
    case Topic::Patience:
    case Topic::Sleep: return Trait::Timer;
    case Topic::Expiry:
    case Topic::Copy:
    case Topic::Block:
    case Topic::Linger:
    case Topic::Newcomer:
    case Topic::Recovery: return Trait::Server;
    case Topic::Strike: return Trait::Strike;
    default: return Trait::Fault;
  }
}

/// A schedule that is filled in on demand. Each client has a gene for each trait, and each kind of fault has
/// two, so a change to one gene leaves the rest of the run much as it was.
class Genome {
 public:
  explicit Genome(const Setup& setup) : genes_(kWorldGenes + (setup.contenders() + 1) * kTraits) {}

  void randomise(uint64_t seed) {
    Gene source(seed);
    for (Gene& gene : genes_) gene = Gene(source.draw());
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

  Gene& gene_for(const Label& label, Trait trait) {
    if (label.client != kNo<ClientId>) return genes_[kWorldGenes + index(label.client) * kTraits + index(trait)];
    if (label.fault == kNo<FaultKind>) return weather();
    return genes_[1 + 2 * index(label.fault) + (trait == Trait::Strike ? 0 : 1)];
  }
  /// What is left: which faults are on in this run, and how readily they strike.
  Gene& weather() { return genes_[0]; }

 private:
  static constexpr size_t kWorldGenes = 1 + 2 * kCountOf<FaultKind>;
  std::vector<Gene> genes_;
};

}  // namespace locklab
