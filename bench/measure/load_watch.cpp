#include "bench/measure/load_watch.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <sstream>

#include "bench/machine/system_files.h"
#include "bench/measure/team.h"

namespace splitline {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

LoadWatch::LoadWatch(const Machine& machine) : machine_(machine), last_(read()) {}

LoadWatch::Accounts LoadWatch::read() const {
  Accounts accounts{seconds_on(CLOCK_MONOTONIC)};
  std::istringstream lines(read_system_file("/proc/stat"));
  std::string line;
  std::getline(lines, line);  // the sum of all CPUs
  while (std::getline(lines, line) && line.starts_with("cpu")) {
    int cpu = 0;
    double user = 0, nice = 0, system = 0;
    std::istringstream(line.substr(3)) >> cpu >> user >> nice >> system;
    const double busy = (user + nice + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
    const double ours =
        cpu == machine_.cpu ? seconds_on(CLOCK_THREAD_CPUTIME_ID) : worker_seconds(cpu);
    const auto among = [&](const std::vector<int>& cpus) {
      return std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
    };
    if (cpu == machine_.cpu) accounts.busy.on_our_cpu += busy - ours;
    if (among(machine_.siblings)) accounts.busy.on_siblings += busy - ours;
    if (among(machine_.neighbours)) accounts.busy.on_neighbours += busy - ours;
  }
  return accounts;
}

ForeignLoad LoadWatch::lap() {
  const Accounts now = read();
  const auto share = [&](double ForeignLoad::*where) {
    constexpr double kAccountingError = 0.02;  // the kernel counts in ticks of 10 ms
    return std::max(now.busy.*where - last_.busy.*where - kAccountingError, 0.0) /
           std::max(now.wall - last_.wall, 1e-9);
  };
  const ForeignLoad load{share(&ForeignLoad::on_our_cpu), share(&ForeignLoad::on_siblings),
                         share(&ForeignLoad::on_neighbours)};
  last_ = now;
  return load;
}

}  // namespace splitline
