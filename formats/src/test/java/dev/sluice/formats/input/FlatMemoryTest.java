package dev.sluice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.readings.Batch;
import dev.sluice.readings.BatchBuilder;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FlatMemoryTest {
  private static final int WIDTH = 8;

  /** Each row fills a batch with one cell, in a column that has no other. */
  @Test
  void columnsKeepNoTextOfEarlierBatches() throws IOException {
    StringBuilder table = new StringBuilder();
    table.append(IntStream.range(0, WIDTH).mapToObj(i -> "c" + i).collect(joining(",", "", "\n")));
    for (int i = 0; i < WIDTH; i++) {
      table.append(",".repeat(i)).append("x".repeat(BatchBuilder.FULL_BYTES));
      table.append(",".repeat(WIDTH - 1 - i)).append('\n');
    }
    Trial trial = new Trial();
    trial.table = new InputOptions.Table(',', null, 1, 2, List.of(), false);
    Census census = new Census();

    Input.read(table.toString().getBytes(UTF_8), trial.options(), census);

    assertThat(census.aliveAtLastBatch).isBetween(1L, 3L);
  }

  private static final class Census implements InputListener {
    private final List<WeakReference<Object>> texts = new ArrayList<>();
    long aliveAtLastBatch;

    @Override
    public void readings(Batch batch) {
      texts.add(new WeakReference<>(batch.column(0).get(0)));
      if (texts.size() == WIDTH) {
        System.gc();
        aliveAtLastBatch = texts.stream().filter(text -> !text.refersTo(null)).count();
      }
    }
  }
}
