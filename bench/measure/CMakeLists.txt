splitline_library(measure
  SOURCES arena.cpp best_pace.cpp clock.cpp drift.cpp extra_rounds.cpp google_engine.cpp
          load_watch.cpp power_up.cpp probes.cpp sampler.cpp stopwatch.cpp subject.cpp
          summary.cpp team.cpp
  USES benchmark::benchmark Threads::Threads kernels machine model result)
splitline_test(measure_test SOURCES tests/sampler_test.cpp tests/team_test.cpp USES measure)
