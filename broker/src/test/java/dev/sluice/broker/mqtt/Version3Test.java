package dev.sluice.broker.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The rules of MQTT 3.1.1, byte for byte. Numbers are those of its statements. */
class Version3Test extends WithBroker {
  @Test
  void packetsMayComeInOneWriteOrAByteAtATime() throws IOException {
    byte[] all =
        Raw.bytes(
            "10 { 'MQTT' 04 c2 003c 'drip' 'user' 0002 00ff } 82 { 0001 'drip' 00 } 30 { 'drip' <x> }");
    String answers = "20 02 00 00 90 03 0001 00 30 { 'drip' <x> }";

    open().send(all).expect(answers).close();
    Raw slow = open();
    for (byte each : all) {
      slow.send(new byte[] {each});
    }
    slow.expect(answers);
  }

  @Test
  void aClientThatSendsAndClosesAtOnceIsHeard() throws IOException {
    Raw watcher = v3().send("82 { 0001 'hasty/#' 00 }").expect("90 03 0001 00");

    open()
        .send("10 { 'MQTT' 04 06 0000 'hasty' 'hasty/will' 'w' } 30 { 'hasty/a' <1> } e0 00")
        .socket
        .shutdownOutput();

    watcher.expect("30 { 'hasty/a' <1> }").expectNothing();
  }

  @Test
  void version31IsSpokenToo() throws IOException {
    String connect = "10 { 'MQIsdp' 03 00 0000 'an id of more than twenty-three bytes' }";
    Raw old = open().send(connect).expect("20 02 00 00");

    old.send("8a { 0001 'old' 01 } 32 { 'old' 0005 <x> }")
        .expect("90 03 0001 01 40 02 0005 32 { 'old' 0001 <x> }");
    open().send(connect).expect("20 02 00 00 3a { 'old' 0001 <x> }");
  }

  @Test
  void aMessageGoesAtTheLowerOfItsQosAndTheSubscriptions() throws IOException {
    Raw client = v3().send("82 { 0009 'q/0' 00 'q/1' 01 'q/2' 02 }").expect("90 05 0009 00 01 02");
    Raw publisher = v3();

    publisher.send(
        "34 { 'q/0' 0001 <a> } 34 { 'q/1' 0002 <b> } 34 { 'q/2' 0003 <c> } 3a { 'q/2' 0004 <d> } 30 { 'q/2' <e> }");

    publisher.expect("50 02 0001 50 02 0002 50 02 0003 40 02 0004");
    // DUP is not passed on [3.3.1-3].
    client.expect(
        "30 { 'q/0' <a> } 32 { 'q/1' 0001 <b> } 34 { 'q/2' 0002 <c> } 32 { 'q/2' 0003 <d> } 30 { 'q/2' <e> }");
    client
        .send("40 02 0001 50 02 0002 40 02 0003")
        .expect("62 02 0002")
        .send("70 02 0002")
        .expectNothing();
  }

  @Test
  void qos2IsDeliveredOnceUntilItsIdIsReleased() throws IOException {
    Raw watcher = v3().send("82 { 0001 'once' 00 }").expect("90 03 0001 00");

    lasting("once", false)
        .send("34 { 'once' 0007 <a> } 3c { 'once' 0007 <a> }")
        .expect("50 02 0007 50 02 0007")
        .close();
    Raw again =
        lasting("once", true)
            .send("3c { 'once' 0007 <a> } 62 02 0007")
            .expect("50 02 0007 70 02 0007");
    again
        .send("34 { 'once' 0007 <b> } 62 02 0007 62 02 0007")
        .expect("50 02 0007 70 02 0007 70 02 0007");

    watcher.expect("30 { 'once' <a> } 30 { 'once' <b> }").expectNothing();
  }

  @Test
  void payloadsAndTopicsArriveByteForByte() throws IOException {
    String topic = "'\uFEFFbytes/ø/\uD83D\uDE00/ '";
    Raw client = v3().send("82 { 0001 " + topic + " 00 }").expect("90 03 0001 00");
    // The last makes the largest packet that is taken.
    for (int length : new int[] {0, 1, 127, 16_384, 100_000, (4 << 20) - 25}) {
      byte[] payload = new byte[length];
      new SplittableRandom(length).nextBytes(payload);
      byte[] packet = Raw.bytes("30 {" + topic + HexFormat.of().formatHex(payload) + "}");

      byte[] body = client.send(packet).body(0x30);

      assertThat(
              Arrays.equals(
                  body, 0, body.length, packet, packet.length - 20 - length, packet.length))
          .isTrue();
    }
  }

  @Test
  void wildcardsPassOverTopicsThatStartWithADollar() throws IOException {
    Raw wild = v3().send("82 { 0001 '+/dollar' 00 }").expect("90 03 0001 00");
    Raw named = v3().send("82 { 0001 '$app/#' 00 }").expect("90 03 0001 00");

    v3().send("31 { '$app/dollar' <a> } 30 { '/dollar' <b> } 30 { '$app' <c> }");

    named.expect("30 { '$app/dollar' <a> } 30 { '$app' <c> }");
    wild.expect("30 { '/dollar' <b> }")
        .send("82 { 0002 '+/dollar' 00 }")
        .expect("90 03 0002 00")
        .expectNothing();
  }

  @Test
  void overlappingFiltersGiveOneCopyAtTheHighestQos() throws IOException {
    Raw client =
        v3().send("82 { 0001 'lap/#' 00 'lap/+' 02 'lap/a' 01 }").expect("90 05 0001 00 02 01");

    v3().send("34 { 'lap/a' 0001 <x> }");

    client.expect("34 { 'lap/a' 0001 <x> }").expectNothing();
  }

  @Test
  void subscribingAgainReplacesAndUnsubscribingEnds() throws IOException {
    Raw client =
        v3().send("82 { 0001 'again/+' 01 } 82 { 0002 'again/+' 00 }")
            .expect("90 03 0001 01 90 03 0002 00");

    client
        .send("a2 { 0003 'again/a' 'again/#' } 32 { 'again/a' 0001 <x> }")
        .expect("b0 02 0003 40 02 0001 30 { 'again/a' <x> }");
    client.send("a2 { 0004 'again/+' } 30 { 'again/a' <y> }").expect("b0 02 0004").expectNothing();
  }

  @Test
  void theLastRetainedValueGoesToEachNewSubscription() throws IOException {
    Raw client =
        v3().send(
                "31 { 'kept/a' <old> } 31 { 'kept/a' <new> } 30 { 'kept/a' <passing> } 33 { 'kept/b/c' 0001 <b> } 31 { 'kept0' <no> }");

    client
        .send("82 { 0002 'kept/#' 02 }")
        .expect("40 02 0001 90 03 0002 02 31 { 'kept/a' <new> } 33 { 'kept/b/c' 0001 <b> }");
    // It is live, and so not flagged [3.3.1-9]; being empty, it removes the value [3.3.1-10].
    client.send("40 02 0001 31 { 'kept/a' }").expect("30 { 'kept/a' }");
    client
        .send("82 { 0003 'kept/#' 00 }")
        .expect("90 03 0003 00 31 { 'kept/b/c' <b> }")
        .expectNothing();
  }

  @Test
  void aLastingSessionKeepsItsSubscriptionsAndWhatCameAtQos1And2() throws IOException {
    lasting("away", false)
        .send("82 { 0001 'away/#' 02 } e0 00")
        .expect("90 03 0001 02")
        .expectClosed();

    v3().send("30 { 'away/0' <a> } 32 { 'away/1' 0001 <b> } 34 { 'away/2' 0002 <c> }")
        .expect("40 02 0001 50 02 0002");

    lasting("away", true)
        .expect("32 { 'away/1' 0001 <b> } 34 { 'away/2' 0002 <c> }")
        .expectNothing();
    open().send("10 { 'MQTT' 04 02 0000 'away' }").expect("20 02 00 00").expectNothing();
    lasting("away", false).send("30 { 'away/0' <d> }").expectNothing();
  }

  @Test
  void whatWasInFlightIsSentAgainInOrderWithItsIds() throws IOException {
    Raw first = lasting("flight", false).send("82 { 0001 'flight' 02 }").expect("90 03 0001 02");
    v3().send(
            "34 { 'flight' 0001 <a> } 32 { 'flight' 0002 <b> } 32 { 'flight' 0003 <c> } 34 { 'flight' 0004 <d> }");
    first.expect(
        "34 { 'flight' 0001 <a> } 32 { 'flight' 0002 <b> } 32 { 'flight' 0003 <c> } 34 { 'flight' 0004 <d> }");
    first.send("40 02 0002 50 02 0001").expect("62 02 0001");

    Raw second = lasting("flight", true);

    first.expectClosed();
    second.expect("62 02 0001 3a { 'flight' 0003 <c> } 3c { 'flight' 0004 <d> }");
    second
        .send("70 02 0001 40 02 0003 50 02 0004")
        .expect("62 02 0004")
        .send("70 02 0004 e0 00")
        .expectClosed();
    lasting("flight", true).expectNothing();
  }

  @Test
  void aWillIsPublishedUnlessTheClientSaysGoodbye() throws IOException {
    Raw watcher = v3().send("82 { 0001 'will/#' 01 }").expect("90 03 0001 01");
    String connect = "10 { 'MQTT' 04 %s 0000 'mortal' 'will/%s' 0002 00ff }";

    open().send(connect.formatted("06", "polite") + "e0 00").expect("20 02 00 00").expectClosed();
    open().send(connect.formatted("06", "faulty") + "e1 00").expect("20 02 00 00").expectClosed();
    open().send(connect.formatted("06", "ousted")).expect("20 02 00 00");
    open().send(connect.formatted("2e", "vanished")).expect("20 02 00 00").close();

    watcher.expect(
        "30 { 'will/faulty' 00ff } 30 { 'will/ousted' 00ff } 32 { 'will/vanished' 0001 00ff }");
    v3().send("82 { 0001 'will/#' 00 }")
        .expect("90 03 0001 00 31 { 'will/vanished' 00ff }")
        .expectNothing();
  }

  @Test
  void clientsWithNoIdDoNotOustEachOther() throws IOException {
    Raw first = v3();

    v3().expectNothing();

    first.expectNothing();
  }

  @Test
  void anAnswerOfTheWrongKindClosesTheConnectionAndAStrayOneDoesNot() throws IOException {
    Raw client = v3().send("40 02 0063 70 02 0063 82 { 0001 'kind' 02 }").expect("90 03 0001 02");

    client.send("34 { 'kind' 0001 }").expect("50 02 0001 34 { 'kind' 0001 }");

    client.send("40 02 0001").expectClosed();
  }
}
