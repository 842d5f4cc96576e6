package dev.sluice.broker.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What MQTT 5 adds, byte for byte. The simulator has the rules that take time. */
class Version5Test extends WithBroker {
  private static final String PROPERTIES =
      "26 'k' '2' 01 01 03 'text/plain' 26 'a' '' 08 'reply' 09 0002 00ff 26 'k' '1'";

  @Test
  void connAckStatesTheServersLimits() throws IOException {
    open()
        .send("10 { 'MQTT' 05 42 0000 { 19 01 26 'k' 'v' } 'limits' 'a password alone' }")
        .expect("20 { 00 00" + WELCOME + "}");
  }

  @Test
  void anAssignedIdNamesALastingSession() throws IOException {
    Raw first = open().send("10 { 'MQTT' 05 00 0000 { 11 0000003c } '' }");
    Matcher id = Pattern.compile("auto-[-0-9a-f]{36}").matcher(new String(first.body(0x20), UTF_8));
    assertThat(id.find()).isTrue();

    open()
        .send("10 { 'MQTT' 05 00 0000 {} '" + id.group() + "' }")
        .expect("20 { 01 00" + WELCOME + "}");

    first.expectDisconnect(0x8E);
  }

  @Test
  void disconnectMayEndASessionThatWasToLast() throws IOException {
    String connect = "10 { 'MQTT' 05 00 0000 { 11 ffffffff } 'cut short' }";

    open()
        .send(connect + "e0 { 00 { 11 00000000 } }")
        .expect("20 { 00 00" + WELCOME + "}")
        .expectClosed();

    open().send(connect).expect("20 { 00 00" + WELCOME + "}");
  }

  @Test
  void propertiesGoOnUnchangedAndOlderClientsGetNone() throws IOException {
    Raw modern = v5().send("82 { 0001 {} 'props' 00 }").expect("90 { 0001 00 00 }");
    Raw older = v3().send("82 { 0001 'props' 00 }").expect("90 03 0001 00");

    v5().send("31 { 'props' {" + PROPERTIES + "} <x> }");

    older.expect("30 { 'props' <x> }");
    modern.expect("30 { 'props' {" + PROPERTIES + "} <x> }");
    modern
        .send("82 { 0002 {} 'props' 00 }")
        .expect("90 { 0002 00 00 } 31 { 'props' {" + PROPERTIES + "} <x> }");
  }

  @Test
  void aWillKeepsItsPropertiesAndDisconnectMayAskForIt() throws IOException {
    Raw watcher = v5().send("82 { 0001 {} 'will5' 00 }").expect("90 { 0001 00 00 }");

    open()
        .send(
            "10 { 'MQTT' 05 06 0000 { 26 'not' 'this' } 'w5' { 18 00000e10"
                + PROPERTIES
                + "} 'will5' 'bye' } e0 { 04 }");

    // The session ends with the connection, so the delay is cut short.
    watcher.expect("30 { 'will5' {" + PROPERTIES + "} <bye> }");
  }

  @Test
  void aClientsAliasesStandForItsTopicsOnThatConnectionAlone() throws IOException {
    Raw watcher = v5().send("82 { 0001 {} 'alias/#' 00 }").expect("90 { 0001 00 00 }");

    v5().send(
            "30 { 'alias/a' { 23 0040 } <1> } 30 { '' { 23 0040 } <2> } 30 { 'alias/b' { 23 0040 } <3> } 30 { '' { 23 0040 } <4> }");

    watcher.expect(
        "30 { 'alias/a' {} <1> } 30 { 'alias/a' {} <2> } 30 { 'alias/b' {} <3> } 30 { 'alias/b' {} <4> }");
    v5().send("30 { '' { 23 0040 } }").expectDisconnect(0x82);
  }

  @Test
  void theServerUsesNoMoreAliasesThanTheClientAllows() throws IOException {
    Raw client = v5("22 0001").send("82 { 0001 {} 'short/#' 00 }").expect("90 { 0001 00 00 }");

    client.send("30 { 'short/a' {} <1> } 30 { 'short/b' {} <2> } 30 { 'short/a' {} <3> }");

    client.expect(
        "30 { 'short/a' { 23 0001 } <1> } 30 { 'short/b' {} <2> } 30 { '' { 23 0001 } <3> }");
  }

  @Test
  void aMessageCarriesTheIdsOfAllTheSubscriptionsThatItServes() throws IOException {
    Raw client = v5().send("31 { 'ids/a' {} <r> } 82 { 0001 { 0b ffffff7f } 'ids/a' 00 }");
    client.expect("90 { 0001 00 00 } 31 { 'ids/a' { 0b ffffff7f } <r> }");
    client.send("82 { 0002 { 0b 02 } 'ids/#' 20 }").expect("90 { 0002 00 00 }");

    client.send("30 { 'ids/a' {} <x> }").expect("30 { 'ids/a' { 0b ffffff7f 0b 02 } <x> }");
    client
        .send("82 { 0003 {} 'ids/a' 20 } 30 { 'ids/a' {} <y> }")
        .expect("90 { 0003 00 00 } 30 { 'ids/a' { 0b 02 } <y> }");
  }

  @Test
  void noLocalLeavesOutOnlyTheClientsOwnMessages() throws IOException {
    Raw client =
        v5().send("82 { 0001 {} 'local' 04 } 30 { 'local' {} <own> }").expect("90 { 0001 00 00 }");

    v5().send("30 { 'local' {} <other> }");

    client.expect("30 { 'local' {} <other> }").expectNothing();
  }

  @Test
  void retainOptionsSayWhenValuesAreSentAndHowTheyAreFlagged() throws IOException {
    Raw client = v5().send("31 { 'opt' {} <a> }");

    client.send("82 { 0001 {} 'opt' 10 }").expect("90 { 0001 00 00 } 31 { 'opt' {} <a> }");
    client
        .send("82 { 0002 {} 'opt' 18 'opt/#' 20 }")
        .expect("90 { 0002 00 00 00 }")
        .expectNothing();
    client
        .send("31 { 'opt' {} <b> } 30 { 'opt' {} <c> }")
        .expect("31 { 'opt' {} <b> } 30 { 'opt' {} <c> }");
  }

  @Test
  void aSharedSubscriptionDealsEachMessageToOneMemberAndSendsNoRetainedValue() throws IOException {
    Raw publisher = v5().send("31 { 'job' {} <old> }").expectNothing();
    Raw first = v5().send("82 { 0001 { 0b 07 } '$share/g/job' 00 }").expect("90 { 0001 00 00 }");
    Raw second = v3().send("82 { 0001 '$share/g/job' 01 }").expect("90 03 0001 01");
    Raw other = v3().send("82 { 0001 '$share/h/job' 00 }").expect("90 03 0001 00");

    publisher.send("32 { 'job' 0001 {} <1> } 32 { 'job' 0002 {} <2> }");

    first.expect("30 { 'job' { 0b 07 } <1> }").expectNothing();
    second.expect("32 { 'job' 0001 <2> }").expectNothing();
    other.expect("30 { 'job' <1> } 30 { 'job' <2> }");
    // Its session ends without the PUBACK.
    second.close();
    first.expect("30 { 'job' { 0b 07 } <2> }");
  }

  @Test
  void noMoreAreInFlightThanTheClientsReceiveMaximum() throws IOException {
    Raw client = v5("21 0002").send("82 { 0001 {} 'quota' 02 }").expect("90 { 0001 00 02 }");
    v3().send(
            "34 { 'quota' 0001 <a> } 34 { 'quota' 0002 <b> } 32 { 'quota' 0003 <c> } 32 { 'quota' 0004 <d> }")
        .expect("50 02 0001 50 02 0002 40 02 0003 40 02 0004");

    client.expect("34 { 'quota' 0001 {} <a> } 34 { 'quota' 0002 {} <b> }").expectNothing();
    client.send("50 02 0001").expect("62 02 0001").expectNothing();
    client
        .send("70 { 0001 00 { 1f 'done' } }")
        .expect("32 { 'quota' 0003 {} <c> }")
        .expectNothing();
    // A PUBREC that refuses ends the exchange.
    client.send("50 { 0002 80 }").expect("32 { 'quota' 0004 {} <d> }").expectNothing();
  }

  @Test
  void aClientThatPassesTheServersReceiveMaximumIsDisconnected() throws IOException {
    Raw client = v5();
    StringBuilder messages = new StringBuilder();
    StringBuilder receipts = new StringBuilder();
    for (int id = 1; id <= 1024; id++) {
      messages.append("34 { 'flood' %04x {} }".formatted(id));
      receipts.append("50 02 %04x ".formatted(id));
    }

    client.send(messages.toString()).expect(receipts.toString());

    client.send("34 { 'flood' 0fff {} }").expectDisconnect(0x93);
  }

  @Test
  void whatIsTooLargeForTheClientIsLeftOutAndTakesNoQuota() throws IOException {
    Raw client =
        v5("21 0001 27 00000040").send("82 { 0001 {} 'big' 01 }").expect("90 { 0001 00 01 }");
    String fits = "<" + "x".repeat(54) + ">";

    v3().send("32 { 'big' 0001" + fits + "<x> } 32 { 'big' 0002" + fits + "}");

    client.expect("32 { 'big' 0002 {}" + fits + "}");
    // So is a reason string.
    client.send("82 { 0001 {} 'a#' 00 }").expect("e0 { 81 {} }");
    open().send("10 { 'MQTT' 05 02 0000 { 27 00000005 } 'no room for a CONNACK' }").expectClosed();
  }

  @Test
  void answersCarryReasonCodes() throws IOException {
    Raw client = v5().send("82 { 0001 {} 'codes' 00 }").expect("90 { 0001 00 00 }");

    client.send("a2 { 0002 {} 'other' 'codes' }").expect("b0 { 0002 00 11 00 }");
    client.send("62 02 0009").expect("70 { 0009 92 }");
    client.send("50 02 0009").expect("62 { 0009 92 }");
    client.send(
        "32 { 'codes' 0001 {} } 32 { '$SYS/x' 0002 {} } 34 { '$site/a/b' 0003 {} } 34 { 'codes' 0003 {} }");
    client.expect("40 02 0001 40 { 0002 87 } 50 { 0003 87 } 50 02 0003");
  }
}
