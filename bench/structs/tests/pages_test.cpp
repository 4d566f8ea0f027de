#include "bench/structs/pages.h"

#include <gtest/gtest.h>

#include "bench/machine/tests/made_up.h"

namespace splitline::structs {
namespace {

using layouts::Storage;

constexpr uint64_t kTwoHugePages = 4 << 20;

TEST(ProgramPages, AreHugeWhereTheSystemOrAnOldGoMakesThemSo) {
  Machine machine = made_up::machine();
  const auto huge = [&](const char* compiler, Storage storage = Storage::array) {
    const ProgramPages pages(machine, storage, compiler);
    EXPECT_FALSE(pages.are_huge_for(kTwoHugePages - 1));
    return pages.are_huge_for(kTwoHugePages);
  };
  EXPECT_FALSE(huge("gcc (GCC) 16.1.0"));
  EXPECT_TRUE(huge("go version go1.19.8"));
  EXPECT_TRUE(huge("go version go1.20"));
  EXPECT_FALSE(huge("go version go1.22.1"));

  machine.huge_pages_by_default = true;
  EXPECT_TRUE(huge("gcc (GCC) 16.1.0"));
  EXPECT_TRUE(huge("go version go1.22.1"));
  EXPECT_FALSE(huge("gcc (GCC) 16.1.0", Storage::heap));

  machine.huge_page_bytes = 0;
  EXPECT_FALSE(huge("go version go1.19.8"));
}

TEST(ProgramPages, MoveALargePointWithItsWindow) {
  const ProgramPages pages(made_up::machine(), Storage::array, "go version go1.19.8");
  Point small{.pool = Pool::Uniform, .memory_bytes = 1 << 20};
  Point large{
      .pool = Pool::Uniform, .memory_bytes = 1 << 30, .window = std::make_shared<Point>(small)};
  pages.place(small);
  pages.place(large);
  EXPECT_EQ(small.pool, Pool::Uniform);
  EXPECT_EQ(large.pool, Pool::HugeUniform);
  EXPECT_EQ(large.window->pool, Pool::HugeUniform);
}

}  // namespace
}  // namespace splitline::structs
