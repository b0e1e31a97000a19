#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sim/kernel/references.hpp"

namespace locklab {

/// Records of the state, one for each id.
template <class Id, class T>
struct Records : std::span<T> {
  T& operator[](Id id) const { return this->data()[index(id)]; }
};

/// All that the rest of a run depends on. Each part of the simulation keeps its share here, as small integers with
/// no padding, no pointers and no reading of a clock, so that a proof can copy, compare and hash the whole as
/// bytes.
class StateStore {
 public:
  /// With `per_node`, there are so many in a row for each node.
  template <class Id, class T>
  Records<Id, T> allocate(size_t count, const T& first = {}, size_t per_node = 0) {
    const std::span records(static_cast<T*>(reserve(count * sizeof(T), alignof(T))), count);
    std::ranges::uninitialized_fill(records, first);
    auto part = std::make_unique<PartOf<std::span<T>>>(records, per_node);
    if (!std::is_arithmetic_v<T> || per_node != 0) parts_.push_back(std::move(part));
    return {records};
  }
  template <class T>
  T& allocate() {
    return allocate<Slot, T>(1).front();
  }

  /// For a list whose length changes. `normalise` may reorder or shorten it in ways that make no difference.
  template <class T>
  void add(std::vector<T>& list, std::function<void()> normalise = {}, size_t per_node = 0) {
    lists_.push_back(parts_.emplace_back(std::make_unique<PartOf<std::vector<T>&>>(list, per_node)).get());
    if (normalise) normalisers_.push_back(std::move(normalise));
  }

  void save(std::string& bytes);
  void restore(std::string_view bytes);

  // These three leave the state fit only to be saved for a comparison.
  void renumber(const EventRenumbering& events);
  void renumber(const NodeRenumbering& nodes);
  void normalise();

  void mark(SymbolMarks& marks);

 private:
  struct Part {
    virtual ~Part() = default;
    virtual std::span<std::byte> bytes() = 0;
    virtual std::byte* resize(size_t bytes) = 0;
    virtual void visit(const EventRenumbering& events) = 0;
    virtual void visit(const NodeRenumbering& nodes) = 0;
    virtual void visit(SymbolMarks& marks) = 0;
    size_t bytes_per_node = 0;
  };

  template <class Range>
  struct PartOf final : Part {
    using Record = std::ranges::range_value_t<Range>;
    static_assert(std::has_unique_object_representations_v<Record>, "padding would make equal states differ");

    PartOf(Range of, size_t per_node) : records(of) { bytes_per_node = per_node * sizeof(Record); }
    std::span<std::byte> bytes() override { return std::as_writable_bytes(std::span(records)); }
    std::byte* resize(size_t size) override {
      if constexpr (std::is_reference_v<Range>) records.resize(size / sizeof(Record));
      return bytes().data();
    }
    void visit(const EventRenumbering& events) override { visit_all(events); }
    void visit(const NodeRenumbering& nodes) override { visit_all(nodes); }
    void visit(SymbolMarks& marks) override { visit_all(marks); }
    void visit_all(auto& visitor) {
      for (Record& record : records) visit_references(record, visitor);
    }

    Range records;
  };

  void* reserve(size_t size, size_t alignment);

  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<Part*> lists_;
  std::vector<std::function<void()>> normalisers_;
  /// Records of a fixed number lie side by side in these, so that one copy saves them. None grows past its
  /// capacity.
  std::vector<std::vector<std::byte>> arenas_;
  // Room to work in.
  std::vector<std::span<std::byte>> pieces_;
  std::vector<std::byte> spare_;
};

/// Drops the last rows of a table while nothing in them is in use.
template <class T, class IsUsed>
void trim_rows(std::vector<T>& table, size_t columns, IsUsed is_used) {
  while (!table.empty() && std::none_of(table.end() - static_cast<ptrdiff_t>(columns), table.end(), is_used))
    table.resize(table.size() - columns);
}

}  // namespace locklab
