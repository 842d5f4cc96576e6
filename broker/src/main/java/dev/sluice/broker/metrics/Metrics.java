package dev.sluice.broker.metrics;

import dev.sluice.proto.wire.Status;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmInfoMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Writes a broker's metrics in Prometheus's text format.
 *
 * <p>They are read off a {@link Status} when they are scraped. So the core keeps no meters, a
 * scraper sees just what its grants show it in {@code status}, and a broker that is never scraped
 * never loads Micrometer.
 */
public final class Metrics {
  /** The media type of a scrape. */
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private Metrics() {}

  /**
   * Returns the metrics of the broker with this status and data folder. Never call it on a loop.
   */
  public static String scrape(Status status, Path data) {
    // A registry for each scrape, so that no series outlives its link or reaches another scraper.
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      new StatusMeters(status).bindTo(registry);
      Gauge.builder("sluice.disk.free.bytes", data.toFile()::getUsableSpace)
          .description("Room left on the disk of the data folder")
          .register(registry);
      return registry.scrape() + Jvm.REGISTRY.scrape();
    } finally {
      registry.close();
    }
  }

  /** The meters of this process, which last as long as it does. */
  private static final class Jvm {
    static final PrometheusMeterRegistry REGISTRY =
        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    static {
      List<MeterBinder> binders =
          List.of(
              new JvmInfoMetrics(),
              new JvmMemoryMetrics(),
              new JvmGcMetrics(),
              new JvmThreadMetrics(),
              new FileDescriptorMetrics(),
              new UptimeMetrics());
      binders.forEach(binder -> binder.bindTo(REGISTRY));
      // Micrometer's own is in nanoseconds, under a name that Prometheus's dashboards do not know.
      FunctionCounter.builder("process.cpu.seconds", Jvm.class, unused -> cpuSeconds())
          .description("Processor time that the process has used")
          .register(REGISTRY);
    }

    private static double cpuSeconds() {
      return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis()
          / 1e3;
    }
  }
}
