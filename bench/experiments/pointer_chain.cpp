#include "bench/experiments/pointer_chain.h"

#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <span>
#include <utility>

#include "bench/experiments/common_axes.h"

namespace splitline {
namespace {

// A random order of 0..count-1 that is computed, not stored, so that it takes no room in the
// caches, and whose addresses are known early enough for many misses to overlap.
class Shuffle {
 public:
  Shuffle(uint64_t count, uint64_t seed)
      : count_(count),
        mask_(std::bit_ceil(count) - 1),
        shift_((std::bit_width(mask_) + 2) / 2),
        key_(seed) {}

  // Gives `visit` the first `wanted` of the order, a batch at a time.
  template <typename Visitor>
  void each(uint64_t wanted, const Visitor& visit) const {
    std::array<uint64_t, 256> batch{};
    for (uint64_t counter = 0; wanted > 0;) {
      size_t filled = 0;
      for (size_t i = 0; i < batch.size() && counter <= mask_; ++i) {
        batch[filled] = scramble(counter++);
        filled += batch[filled] < count_ ? 1 : 0;
      }
      filled = std::min<uint64_t>(filled, wanted);
      visit(std::span(batch.data(), filled));
      wanted -= filled;
    }
  }

 private:
  // Each step is a bijection on the mask's bits.
  [[nodiscard]] uint64_t scramble(uint64_t x) const {
    x = ((x + key_) * 0x9e3779b97f4a7c15) & mask_;
    x ^= x >> shift_;
    x = (x * 0xbf58476d1ce4e5b9 + (key_ >> 32)) & mask_;
    x ^= x >> shift_;
    x = (x * 0x94d049bb133111eb) & mask_;
    return x ^ (x >> shift_);
  }

  uint64_t count_;
  uint64_t mask_;
  unsigned shift_;
  uint64_t key_;
};

class Chain final : public Workload {
 public:
  Chain(Kernel kernel, const ChainShape& shape, uint64_t linked, uint64_t passes,
        const Visit& visit)
      : kernel_(kernel),
        base_(visit.memory + shape.offset),
        stride_(shape.stride),
        linked_(linked),
        passes_(passes),
        order_(shape.count, visit.seed) {
    std::byte* last = reinterpret_cast<std::byte*>(&args_.first);
    order_.each(linked_, [&](std::span<const uint64_t> nodes) {
      for (const uint64_t node : nodes) __builtin_prefetch(base_ + node * stride_, 1);
      for (const uint64_t node : nodes) {
        std::byte* next = base_ + node * stride_;
        std::memcpy(std::exchange(last, next), &next, sizeof next);
      }
    });
    std::memcpy(last, &args_.first, sizeof args_.first);
  }

  // Reading the nodes in the chain's order leaves the caches as following it would, ten times
  // sooner.
  void warm() override {
    for (uint64_t pass = 0; pass < passes_; ++pass) {
      order_.each(linked_, [&](std::span<const uint64_t> nodes) {
        for (const uint64_t node : nodes) {
          uint64_t pointer = 0;
          std::memcpy(&pointer, base_ + node * stride_, sizeof pointer);
          asm volatile("" : : "r"(pointer));
        }
      });
    }
  }

  void run(uint64_t iterations) override { kernel_(&args_, iterations); }

 private:
  Kernel kernel_;
  KernelArgs args_;
  std::byte* base_;
  uint64_t stride_;
  uint64_t linked_;
  uint64_t passes_;
  Shuffle order_;
};

}  // namespace

void make_pointer_chase(Point& point, const Planner& planner, const ChainShape& shape) {
  const kernels::Entry kernel = *kernels::find(planner.kernels(), kernels::Family::Chase);
  use_kernel(point, kernel);
  const bool too_large = shape.count > (uint64_t{1} << 60) / shape.stride;
  point.memory_bytes =
      too_large ? uint64_t{1} << 60 : shape.offset + (shape.count - 1) * shape.stride + 8;
  point.footprint = {{{shape.offset, shape.stride, {{0, 8}}}}, shape.count, model::Order::Cycle};

  const Machine& machine = planner.machine();
  const uint64_t lines = shape.offset % machine.line_bytes + 8 > machine.line_bytes ? 2 : 1;
  const uint64_t node_bytes = std::min(shape.stride, lines * machine.line_bytes);
  const uint64_t cached_nodes = machine.last_cache_bytes() / node_bytes;
  point.open = [=](const Visit& visit) {
    // A sample follows a few thousand hops. Far beyond the last cache it is enough to link as many
    // as push those out again; they are still spread over the whole size.
    const uint64_t linked = visit.sustained ? shape.count : std::min(shape.count, 2 * cached_nodes);
    const uint64_t passes = shape.count < cached_nodes / 4 ? 2 : 1;
    return std::make_unique<Chain>(kernel.run, shape, linked, passes, visit);
  };
}

}  // namespace splitline
