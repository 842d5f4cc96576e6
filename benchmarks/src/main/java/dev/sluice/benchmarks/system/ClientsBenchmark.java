package dev.sluice.benchmarks.system;

import dev.sluice.benchmarks.Benchmark;
import java.util.List;

/** A benchmark whose JVM holds the clients of each system in turn, with the same flags for all. */
public interface ClientsBenchmark extends Benchmark {
  @Override
  default List<String> jvmFlags() {
    return Race.CLIENT_FLAGS;
  }
}
