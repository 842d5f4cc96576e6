package dev.sluice.broker.http.publish;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import dev.sluice.broker.edge.Loop;
import dev.sluice.broker.http.server.Body;
import dev.sluice.broker.http.server.Caller;
import dev.sluice.broker.http.server.Problem;
import dev.sluice.client.session.Batcher;
import dev.sluice.formats.input.BadInputException;
import dev.sluice.formats.input.Dialect;
import dev.sluice.formats.input.Input;
import dev.sluice.formats.input.InputListener;
import dev.sluice.readings.Batch;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses one body, on a thread that may wait, and hands its batches to a {@link Deposit}. */
final class Upload implements InputListener {
  private static final int MAX_LISTED_FAULTS = 20;

  /** Ends the reading of a body whose deposit has failed. */
  private static final class Stopped extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final Caller caller;
  private final Order order;
  private final Body body;
  private final Deposit deposit;
  private final Unstored unstored;
  private final Loop loop;
  private final List<String> definedNumberFields;
  private final List<String> notices = new ArrayList<>();

  /** Empty unless the parser has asked. Only then do they bear on the readings, and on the key. */
  private List<String> numberFields = List.of();

  private List<Batch> held = new ArrayList<>();
  private long heldBytes;
  private boolean handedOver;
  private boolean isTable;
  private long skippedLines;

  Upload(
      Caller caller,
      Order order,
      Body body,
      Deposit deposit,
      Unstored unstored,
      List<String> definedNumberFields) {
    this.definedNumberFields = definedNumberFields;
    this.caller = caller;
    this.order = order;
    this.body = body;
    this.deposit = deposit;
    this.unstored = unstored;
    this.loop = caller.front().context().loop();
  }

  /** Reads the body and closes it. Returns what kept it from the end, if anything did. */
  @Nullable Problem run() {
    try (body) {
      read();
      handOver();
      // Any line of text can pass for the header of an empty table.
      if (!handedOver && isTable && order.options().format() == null && skippedLines == 0) {
        return Problem.badRequest(
            "the body holds no readings; send JSON or CSV, and with curl use --data-binary,"
                + " since -d drops a file's line ends");
      }
      return null;
    } catch (BadInputException e) {
      Problem problem = Problem.badRequest(e.getMessage());
      return e.line() == 0 ? problem : problem.with("line", e.line());
    } catch (Stopped e) {
      return null;
    } catch (InterruptedIOException | ClosedByInterruptException e) {
      return new Problem(SERVICE_UNAVAILABLE, "this broker is stopping");
    } catch (IOException | RuntimeException e) {
      return Problem.of(e);
    }
  }

  /** Returns the answer to a body that has been stored. Called after {@link #run}. */
  Map<String, Object> receipt(long stored) {
    Map<String, Object> receipt = new LinkedHashMap<>();
    receipt.put("stream", order.stream());
    receipt.put("stored", stored);
    if (order.key() != null) {
      receipt.put("retry", deposit.isRetry());
    }
    if (order.options().skipBadLines()) {
      receipt.put("skipped", skippedLines);
    }
    receipt.put("notices", notices);
    return receipt;
  }

  private void read() throws IOException {
    Optional<Path> file = body.file();
    if (file.isPresent()) {
      Input.read(file.get(), order.options(), this);
    } else {
      Input.read(body.bytes(), order.options(), this);
    }
  }

  @Override
  public void readings(Batch batch) throws IOException {
    for (Batch part : Batcher.split(batch)) {
      held.add(part);
      heldBytes += part.weight();
    }
    if (handedOver || heldBytes > unstored.heldBytes()) {
      handOver();
    }
  }

  private void handOver() throws IOException {
    if (deposit.hasFailed()) {
      throw new Stopped();
    } else if (held.isEmpty()) {
      return;
    }
    Key key =
        handedOver || order.key() == null
            ? null
            : Key.of(
                Key.scope(caller, order), List.of(order.given(), numberFields.toString()), body);
    List<Batch> batches = held;
    Runnable release = unstored.await(heldBytes);
    loop.execute(
        () -> {
          var unused = deposit.add(batches, key).whenComplete((done, thrown) -> release.run());
        });
    held = new ArrayList<>();
    heldBytes = 0;
    handedOver = true;
  }

  @Override
  public void notice(String message) {
    notices.add(message);
  }

  @Override
  public void dialect(Dialect dialect) {
    isTable = !dialect.columns().isEmpty();
  }

  @Override
  public void rejected(BadInputException fault, String text) {
    if (++skippedLines <= MAX_LISTED_FAULTS) {
      notices.add("skipped " + fault.getMessage());
    }
  }

  @Override
  public List<String> numberFields() {
    numberFields = definedNumberFields;
    return numberFields;
  }
}
