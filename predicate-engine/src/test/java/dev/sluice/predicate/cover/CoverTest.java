package dev.sluice.predicate.cover;

import static dev.sluice.predicate.box.Awkward.minus;
import static dev.sluice.predicate.box.Awkward.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.predicate.box.Awkward;
import dev.sluice.predicate.box.Term;
import dev.sluice.predicate.eval.Evaluator;
import dev.sluice.predicate.query.FieldSet;
import dev.sluice.predicate.query.Query;
import dev.sluice.readings.Batch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CoverTest {
  static Demand demand(String condition) {
    return Demand.of(Query.parse("SELECT a FROM s WHERE " + condition));
  }

  static BitSet selected(Cover cover, Batch batch) {
    int[] rows = Awkward.allRows(batch);
    return Awkward.bits(rows, cover.select(new Evaluator(batch), rows, rows.length));
  }

  private static Change widen(Cover cover, String... conditions) {
    return cover.widen(List.of(conditions).stream().map(CoverTest::demand).toList());
  }

  private static Change throughSql(Change change) {
    List<Term> added = change.added().stream().map(term -> Term.parse(term.sql())).toList();
    return new Change(added, change.removed(), change.fields());
  }

  @Test
  void aMirrorKeepsWhatEverySubscriberWantsAsTheyComeAndGo() {
    Awkward awkward = new Awkward(1);
    Random random = new Random(1);
    Batch batch = awkward.readings(300);
    for (int round = 0; round < 40; round++) {
      Budget budget = new Budget(1 + random.nextInt(60), round % 4 == 0 ? 600 : 1 << 20, round % 5);
      Cover cover = new Cover(budget);
      Cover mirror = new Cover();
      List<Demand> present = new ArrayList<>();
      for (int step = 0; step < 40; step++) {
        if (round % 2 == 0 && cover.wantsSample()) {
          cover.sample(awkward.readings(40));
        }
        if (random.nextInt(8) == 0) {
          present.removeIf(demand -> random.nextInt(3) == 0);
          Cover tight = cover.fresh();
          tight.widen(present);
          mirror.apply(throughSql(cover.narrowTo(tight)));
        } else {
          List<Demand> come = new ArrayList<>();
          for (int i = random.nextInt(6); i >= 0; i--) {
            come.add(demand(awkward.narrow() + " AND " + awkward.condition(1)));
          }
          present.addAll(come);
          mirror.apply(throughSql(cover.widen(come)));
        }
        assertThat(mirror.demand()).isEqualTo(cover.demand());
        assertThat(cover.size()).isLessThanOrEqualTo(budget.boxes());
        assertThat(cover.fields().containsAll(cover.testedFields())).isTrue();
        BitSet kept = selected(mirror, mirror.fields().project(batch));
        BitSet wanted = rows(batch, present.stream().flatMap(d -> d.terms().stream()).toList());
        assertThat(minus(wanted, kept).stream()).isEmpty();
        assertThat(cover.isRelaxed() || kept.equals(wanted)).isTrue();
        Demand other = demand(awkward.narrow());
        assertThat(cover.covers(other) && !minus(rows(batch, other.terms()), kept).isEmpty())
            .isFalse();
      }
    }
  }

  @Test
  void anImpliedDemandChangesNothing() {
    Cover cover = new Cover();
    widen(cover, "a < 5 AND b > 0", "a >= 5 AND b > 1");
    assertThat(cover.covers(demand("a BETWEEN 0 AND 9 AND b > 2"))).isTrue();
    assertThat(widen(cover, "a BETWEEN 0 AND 9 AND b > 2").isEmpty()).isTrue();
  }

  @Test
  void aDemandForAnotherFieldWidensTheFieldsAlone() {
    Cover cover = new Cover();
    widen(cover, "a > 0");
    assertThat(cover.covers(demand("a > 1 AND b = 2"))).isFalse();
    assertThat(widen(cover, "a > 1 AND b = 2"))
        .isEqualTo(new Change(List.of(), List.of(), FieldSet.of(false, List.of("a", "b"), false)));
  }

  @Test
  void aChangeHoldsOnlyTheNetDifference() {
    Cover cover = new Cover();
    widen(cover, "a < 0", "a > 9");
    assertThat(widen(cover, "a > 8", "a > 7", "a > 6"))
        .isEqualTo(new Change(List.of(Term.parse("a > 6")), List.of(1), null));
    assertThat(widen(cover, "a > 5").removed()).containsExactly(2);
  }

  @Test
  void aPreviewIsTheChangeToComeAndChangesNothing() {
    Cover cover = new Cover();
    widen(cover, "a > 9");
    widen(cover, "a > 8", "a < 0");
    Demand before = cover.demand();
    Change preview = cover.preview(demand("a < 1 OR b = 1"));
    assertThat(cover.demand()).isEqualTo(before);
    assertThat(preview).isEqualTo(widen(cover, "a < 1 OR b = 1"));
  }

  @Test
  void narrowingSendsTheDifferenceAndOnlyIfItIsSmaller() {
    Cover cover = new Cover();
    widen(cover, "a < 0", "a > 9", "b = 1");
    Cover tight = cover.fresh();
    widen(tight, "a > 10", "a < 0");
    assertThat(cover.narrowTo(tight))
        .isEqualTo(new Change(List.of(Term.parse("a > 10")), List.of(1, 2), tight.fields()));
    Cover same = cover.fresh();
    widen(same, "a < 0 OR a > 10");
    assertThat(cover.narrowTo(same).isEmpty()).isTrue();
    cover.narrowTo(cover.fresh());
    assertThat(cover.demand()).isEqualTo(Demand.NONE);
  }

  @Test
  void aMirrorRefusesABadChangeWhole() {
    Cover mirror = new Cover();
    Term term = Term.parse("a = 1");
    mirror.apply(new Change(List.of(term), List.of(), FieldSet.ALL));
    Term huge = Term.parse("a = '" + "x".repeat(Budget.MAX_BYTES / 8) + "'");
    for (Change bad :
        List.of(
            new Change(List.of(term), List.of(1), null),
            new Change(List.of(), List.of(0, 0), FieldSet.NONE),
            new Change(Collections.nCopies(Budget.MAX_BOXES, term), List.of(), null),
            new Change(Collections.nCopies(9, huge), List.of(0), null))) {
      assertThatIllegalArgumentException().isThrownBy(() -> mirror.apply(bad));
      assertThat(mirror.demand()).isEqualTo(new Demand(List.of(term), FieldSet.ALL));
    }
  }
}
