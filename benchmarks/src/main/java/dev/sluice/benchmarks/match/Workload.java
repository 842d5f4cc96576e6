package dev.sluice.benchmarks.match;

import dev.sluice.benchmarks.match.Filter.Range;
import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Three families of subscriptions, each with its readings. Every run generates the same ones. */
public enum Workload {
  /** One to three boxes, each on two to four of six uniform fields. About 10 match a reading. */
  BOXES {
    @Override
    Filter filter(int population, int number, RandomGenerator random) {
      List<List<Range>> boxes = new ArrayList<>();
      for (int left = random.nextInt(1, 4); left > 0; left--) {
        int bounded = random.nextInt(2, 5);
        List<String> unused = new ArrayList<>(List.of("f0", "f1", "f2", "f3", "f4", "f5"));
        List<Range> box = new ArrayList<>();
        while (box.size() < bounded) {
          double share = Math.pow(5.0 / population, 1.0 / bounded) * random.nextDouble(0.5, 1.5);
          double low = 1000 * (1 - share) * random.nextDouble();
          String field = unused.remove(random.nextInt(unused.size()));
          box.add(new Range(field, low, low + 1000 * share));
        }
        boxes.add(box);
      }
      return new Filter(boxes);
    }

    @Override
    void fill(BatchBuilder batch, RandomGenerator random) {
      for (int field = 0; field < 6; field++) {
        batch.field("f" + field).setDouble(batch.size(), random.nextDouble(1000));
      }
    }
  },

  /** Too hot or too dry at one of 10,000 devices; every thousandth, very hot at any. */
  ALERTS {
    @Override
    Filter filter(int population, int number, RandomGenerator random) {
      if (number % 1000 == 999) {
        return new Filter(List.of(List.of(Range.above("temp", random.nextDouble(99.5, 100)))));
      }
      int id = random.nextInt(DEVICES);
      Range device = new Range("device", id, id);
      return new Filter(
          List.of(
              List.of(device, Range.above("temp", random.nextDouble(90, 100))),
              List.of(device, Range.below("humidity", random.nextDouble(10)))));
    }

    @Override
    void fill(BatchBuilder batch, RandomGenerator random) {
      batch.field("device").setLong(batch.size(), random.nextInt(DEVICES));
      batch.field("temp").setDouble(batch.size(), random.nextDouble(100));
      batch.field("humidity").setDouble(batch.size(), random.nextDouble(100));
    }
  },

  /** Rectangles of log-normal size round 50 cities, half with a speed. About 10 match a reading. */
  GEOFENCES {
    @Override
    Filter filter(int population, int number, RandomGenerator random) {
      Place centre = Place.nearSomeCity(random);
      double typical = population <= 1000 ? 1 : 10.6 / Math.sqrt(population);
      double side = typical * Math.exp(0.75 * random.nextGaussian());
      double stretch = Math.sqrt(Math.exp(0.25 * random.nextGaussian()));
      double east = side * stretch / 2;
      double north = side / stretch / 2;
      List<Range> fence = new ArrayList<>();
      fence.add(new Range("lon", centre.lon - east, centre.lon + east));
      fence.add(new Range("lat", centre.lat - north, centre.lat + north));
      if (random.nextBoolean()) {
        fence.add(Range.above("speed", random.nextDouble(120)));
      }
      return new Filter(List.of(fence));
    }

    @Override
    void fill(BatchBuilder batch, RandomGenerator random) {
      Place place = Place.nearSomeCity(random);
      batch.field("lon").setDouble(batch.size(), place.lon);
      batch.field("lat").setDouble(batch.size(), place.lat);
      batch.field("speed").setDouble(batch.size(), random.nextDouble(120));
    }
  };

  private static final int DEVICES = 10_000;

  private record Place(double lon, double lat) {
    static Place nearSomeCity(RandomGenerator random) {
      RandomGenerator city = new SplittableRandom(random.nextInt(50));
      return new Place(
          random.nextGaussian(city.nextDouble(-170, 170), 0.2),
          random.nextGaussian(city.nextDouble(-60, 60), 0.2));
    }
  }

  /**
   * Returns one subscription. Its size suits a population of that many; any number may be asked
   * for, in any order, and always gives the same filter.
   */
  public Filter filter(int population, int number) {
    return filter(population, number, new SplittableRandom(number).split());
  }

  abstract Filter filter(int population, int number, RandomGenerator random);

  /** Returns this many batches of this many readings. */
  public List<Batch> readings(int batches, int rows) {
    RandomGenerator random = new SplittableRandom(-1).split();
    BatchBuilder builder = new BatchBuilder();
    List<Batch> readings = new ArrayList<>(batches);
    while (readings.size() < batches) {
      while (builder.size() < rows) {
        fill(builder, random);
        builder.endRow();
      }
      readings.add(builder.build());
    }
    return readings;
  }

  abstract void fill(BatchBuilder batch, RandomGenerator random);

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
