package dev.sluice.proto;

import java.util.function.Consumer;

/** One way to write a sequence, and about how many bytes it takes. Only the best is written. */
record Plan(long bytes, Consumer<Output> writer) {
  static final Plan NOTHING = new Plan(0, out -> {});

  /** Plans a form's tag and one number. */
  static Plan header(int tag, long unsigned) {
    return new Plan(
        1 + Output.varintBytes(unsigned),
        out -> {
          out.writeByte(tag);
          out.writeVarint(unsigned);
        });
  }

  Plan then(Plan next) {
    return new Plan(bytes + next.bytes, writer.andThen(next.writer));
  }

  /** Returns the shorter plan; this one in a tie. */
  Plan or(Plan other) {
    return other.bytes < bytes ? other : this;
  }

  void writeTo(Output out) {
    writer.accept(out);
  }
}
