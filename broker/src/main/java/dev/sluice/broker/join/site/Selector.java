package dev.sluice.broker.join.site;

import dev.sluice.broker.join.spill.Memory;
import dev.sluice.broker.join.spill.Tuples;
import dev.sluice.broker.join.vector.BloomVector;
import dev.sluice.broker.join.vector.KeyIndex;
import dev.sluice.broker.join.vector.Keying;
import dev.sluice.broker.join.vector.Keys;
import dev.sluice.broker.join.vector.Range;
import dev.sluice.broker.sharing.FieldLists;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.Expr;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import dev.sluice.proto.BatchCodec;
import dev.sluice.proto.wire.JoinAnswer;
import dev.sluice.proto.wire.JoinAsk;
import dev.sluice.proto.wire.JoinProbed;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** The part of a session that works on its strand: it indexes readings, and chooses among them. */
final class Selector implements AutoCloseable {
  private static final int SAMPLED_ROWS = 256;

  /** What the stored form spends on a column's heading, beside its name, and a link does not. */
  private static final int HEADING_BYTES = 3;

  /** An answer, and the batches that go with it. */
  record Reply(JoinAnswer.Builder answer, List<Batch> batches) {}

  /** How many readings were indexed, and about what they would take on a link. */
  record Indexed(long rows, long bytes) {
    static final Indexed NONE = new Indexed(0, 0);

    Indexed plus(Indexed other) {
      return new Indexed(rows + other.rows, bytes + other.bytes);
    }
  }

  final FieldSet shipped;
  final FieldSet read;

  /** What picks its source out of the stream, so that no other topic's payloads are read. */
  final Expr topics;

  final Outbox outbox;
  private final Query keyQuery;
  private final Keying keying;
  private final KeyIndex index;
  private final Memory memory;
  private final int maxBackKeys;
  private long count;

  Selector(JoinAsk.Open open, Memory memory, JoinLimits limits) {
    this.keyQuery = Query.parse(open.getKeys());
    this.shipped =
        FieldSet.of(
            open.getEveryField(), open.getFieldsList(), FieldLists.parts(open.getPartsMap()), true);
    this.read = shipped.union(keyQuery.fields());
    this.topics = keyQuery.sources().get(0).condition();
    this.keying = new Keying(keyQuery, open.getWithinNanos());
    this.index = new KeyIndex(open.getWithinNanos(), memory);
    this.outbox = new Outbox(memory);
    this.memory = memory;
    this.maxBackKeys = Math.min(BloomVector.MAX_KEYS, 4 * limits.stepRows());
  }

  /** Indexes the readings that pass the filter and have a key. */
  Indexed index(Batch batch) throws IOException {
    int[] rows = IntStream.range(0, batch.size()).toArray();
    Evaluator evaluator = new Evaluator(batch);
    int passed = rows.length == 0 ? 0 : evaluator.filter(keyQuery.where(), rows, rows.length);
    if (passed == 0) {
      return Indexed.NONE;
    }
    count = 0;
    keying.forEach(
        evaluator,
        rows,
        passed,
        (row, position, bucket, hash) -> {
          index.add(position, bucket, hash);
          count++;
        });
    return new Indexed(count, (long) Math.ceil(count * bytesPerRow(batch, rows, passed)));
  }

  private double bytesPerRow(Batch batch, int[] rows, int passed) {
    Batch sample =
        shipped.trim(shipped.project(batch).gather(rows, Math.min(passed, SAMPLED_ROWS)));
    int bytes = BatchCodec.encode(sample).length;
    for (int i = 0; i < sample.width(); i++) {
      bytes -= sample.name(i).length() + HEADING_BYTES;
    }
    return Math.max(1, bytes) / (double) sample.size();
  }

  /** Describes a range that has just been indexed, and queues it if it is light enough. */
  JoinAnswer.Builder survey(Range range, long bytes, long shipBytes) throws IOException {
    Keys all = index.keys(range, 1);
    Keys distinct = all.distinct();
    JoinAnswer.Builder answer = JoinAnswer.newBuilder();
    JoinAnswer.Surveyed.Builder surveyed = answer.getSurveyedBuilder().setTo(range.to());
    if (all.size() > 0) {
      surveyed
          .setRows(all.size())
          .setKeys(distinct.size())
          .setCrowd(all.crowd())
          .setFirstBucket(all.bucket(0))
          .setMoreBuckets(all.bucket(all.size() - 1) - all.bucket(0))
          .setBytes(bytes)
          .setShipped(bytes <= shipBytes);
    }
    if (surveyed.getShipped()) {
      queueAll(range);
    }
    return answer.setQueued(outbox.queued());
  }

  Reply vector(JoinAsk.Vector asked) throws IOException {
    Keys keys = index.keys(Range.of(asked.getRange()), asked.getOneIn());
    return new Reply(
        JoinAnswer.newBuilder(), List.of(BloomVector.of(keys, asked.getShape()).toBatch()));
  }

  Reply select(JoinAsk.Select asked, List<Batch> batches) throws IOException {
    Range range = Range.of(asked.getRange());
    if (!asked.hasShape()) {
      queueAll(range);
      return new Reply(JoinAnswer.newBuilder().setQueued(outbox.queued()), List.of());
    }
    BloomVector vector = BloomVector.read(batches.get(0), asked.getShape());
    Keys passed = new Keys();
    JoinProbed probed = sift(vector, range, passed, !asked.getTrial());
    boolean answersWithVector = asked.hasBack() && passed.size() > 0 && passed.size() < maxBackKeys;
    return new Reply(
        JoinAnswer.newBuilder().setProbed(probed).setQueued(outbox.queued()),
        answersWithVector ? List.of(BloomVector.of(passed, asked.getBack()).toBatch()) : List.of());
  }

  /** Finds the readings that pass, and collects their keys up to the limit. */
  private JoinProbed sift(BloomVector vector, Range range, Keys keys, boolean queues)
      throws IOException {
    count = 0;
    long[] single = new long[1];
    try (Tuples positions = new Tuples(1, memory)) {
      double hitShare =
          vector.probe(
              index,
              range,
              (position, bucket, hash) -> {
                single[0] = position;
                if (positions.add(single)) {
                  count++;
                  if (keys.size() < maxBackKeys && !keys.endsWith(bucket, hash)) {
                    keys.add(bucket, hash);
                  }
                }
              });
      if (queues) {
        // In the log's order, in which they are cheap to read and to encode.
        positions.scan(
            new long[] {range.from()},
            new long[] {range.to()},
            tuple -> {
              outbox.add(tuple[0], true);
              return true;
            });
      }
      return JoinProbed.newBuilder().setRows(count).setHitShare((float) hitShare).build();
    }
  }

  private void queueAll(Range range) throws IOException {
    index.forEach(range, (position, bucket, hash) -> outbox.add(position, false));
  }

  @Override
  public void close() {
    index.close();
    outbox.close();
  }
}
