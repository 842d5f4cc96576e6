package dev.sluice.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.sluice.cli.shell.Recording;
import dev.sluice.proto.wire.Plan;
import dev.sluice.proto.wire.Status;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportsTest {
  private static final String CONTROLS = "x\u001b[2J\u009b\r\n\u202e";

  @Test
  void jsonHasEveryFieldAndItsNumbersAreNumbers() throws IOException {
    Status status =
        Status.newBuilder()
            .setName("hq")
            .addLinks(Status.Link.newBuilder().setPeer("ship").setBytesSent(1L << 60))
            .putCounters("b", 2)
            .putCounters("a", 0)
            .build();
    Recording recording = new Recording(Map.of());

    MessageJson.print(status, recording.console());

    assertThat(recording.out())
        .isEqualTo(
            """
            {"name":"hq","brokers":[],"missing":[],"revoked":[],\
            "links":[{"peer":"ship","address":"","cost":0,\
            "bytes_sent":1152921504606846976,"bytes_received":0,\
            "bytes_per_second":0,"budget_bytes":0,"spent_bytes":0,"bytes_saved":0,\
            "readings_sent":0,"readings_received":0}],"origins":[],"flows":[],\
            "subscribers":[],"counters":{"a":0,"b":2},"dedups":[],"joins":[],"sources":[]}
            """);
  }

  @Test
  void aFlowShowsItsCoverItsTakersAndWhatItSaved() {
    Status.Flow.Builder flow =
        Status.Flow.newBuilder()
            .setStream("w")
            .setOrigin("ship")
            .setFrom("ship")
            .setTo("hq")
            .setState("live")
            .setCover("temp > 90 OR temp < 0")
            .setBoxes(2)
            .setFields("temp")
            .setSubscribers(3)
            .setOnwardFlows(1)
            .setReadingsPublished(26_115)
            .setReadingsSent(300)
            .setBytesSent(1200)
            .setBytesSaved(2_500_000)
            .setSurplusReadings(7);

    assertThat(StatusReport.of(Status.newBuilder().setName("hq").addFlows(flow).build()))
        .isEqualTo(
            """
            Broker hq

              FLOW    LINK        STATE   SUBSCRIBERS       READINGS    SENT   SAVED  SURPLUS
              w@ship  ship -> hq  live   3 + 1 onward  300 of 26,115  1.2 kB  2.5 MB        7
                cover:  temp > 90 OR temp < 0 (2 boxes)
                fields: temp\
            """);
  }

  @Test
  void aPlanTellsOfEachOrigin() {
    Plan.Hop.Builder hop =
        Plan.Hop.newBuilder()
            .setFrom("ship")
            .setTo("hq")
            .setAction(Plan.Hop.Action.WIDEN)
            .setCover("temp > 90")
            .setAdded("temp < 0");
    Plan plan =
        Plan.newBuilder()
            .setStream("w")
            .addOrigins(Plan.Origin.newBuilder().setBroker("hq").addRoute("hq"))
            .addOrigins(Plan.Origin.newBuilder().setBroker("buoy"))
            .addOrigins(
                Plan.Origin.newBuilder()
                    .setBroker("ship")
                    .addAllRoute(List.of("ship", "hq"))
                    .addHops(hop))
            .build();

    assertThat(PlanReport.of(plan))
        .containsSubsequence(
            "From hq: stored here",
            "From buoy: out of reach",
            "From ship, by ship -> hq",
            "ship -> hq: widens",
            "temp > 90",
            "temp < 0");
  }

  @Test
  void noTextFromTheNetworkCanDriveTheTerminal() {
    String status = StatusReport.of((Status) withControlsInEveryText(Status.newBuilder()));
    String plan = PlanReport.of((Plan) withControlsInEveryText(Plan.newBuilder()));

    assertThat(status + plan).contains("x\\u001b").matches("[ -~\n]+");
  }

  private static Message withControlsInEveryText(Message.Builder builder) {
    for (FieldDescriptor field : builder.getDescriptorForType().getFields()) {
      Object value =
          switch (field.getJavaType()) {
            case STRING -> CONTROLS;
            case MESSAGE -> withControlsInEveryText(builder.newBuilderForField(field));
            default -> null;
          };
      if (value != null) {
        builder.setField(field, field.isRepeated() ? List.of(value, value) : value);
      }
    }
    return builder.build();
  }
}
