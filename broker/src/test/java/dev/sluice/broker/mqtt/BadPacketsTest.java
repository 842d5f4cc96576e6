package dev.sluice.broker.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.broker.mqtt.socket.FromServer;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each packet that the standard forbids closes its connection, with the reason where there is one.
 */
class BadPacketsTest extends WithBroker {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          PUBLISH first              | 30 { 't' }                                  | ""
          PINGREQ first              | c0 00                                       | ""
          another protocol           | 10 { 'MQTX' 04 02 0000 'a' }                | ""
          TLS                        | 16 03 01 0002 0100                          | ""
          level 6                    | 10 { 'MQTT' 06 02 0000 'a' }                | 20 02 00 01
          level 3 by the new name    | 10 { 'MQTT' 03 02 0000 'a' }                | 20 02 00 01
          a Mosquitto bridge's level | 10 { 'MQTT' 84 02 0000 'a' }                | 20 02 00 01
          header flags               | 11 { 'MQTT' 04 02 0000 'a' }                | ""
          reserved flag              | 10 { 'MQTT' 04 03 0000 'a' }                | ""
          will QoS without a will    | 10 { 'MQTT' 04 0a 0000 'a' }                | ""
          will retain without a will | 10 { 'MQTT' 04 22 0000 'a' }                | ""
          will QoS 3                 | 10 { 'MQTT' 04 1e 0000 'a' 't' 'p' }        | ""
          will missing               | 10 { 'MQTT' 04 06 0000 'a' }                | ""
          will with a wildcard       | 10 { 'MQTT' 04 06 0000 'a' 't/#' 'p' }      | ""
          will with no topic         | 10 { 'MQTT' 04 06 0000 'a' '' 'p' }         | ""
          will in the broker's topic | 10 { 'MQTT' 04 06 0000 'a' '$site/a' 'p' }  | 20 02 00 05
          password without a user    | 10 { 'MQTT' 04 42 0000 'a' 'p' }            | ""
          user missing               | 10 { 'MQTT' 04 82 0000 'a' }                | ""
          user unannounced           | 10 { 'MQTT' 04 02 0000 'a' 'u' }            | ""
          user not UTF-8             | 10 { 'MQTT' 04 82 0000 'a' 0001 ff }        | ""
          id with U+0000             | 10 { 'MQTT' 04 02 0000 0002 6100 }          | ""
          id with a surrogate        | 10 { 'MQTT' 04 02 0000 0003 eda080 }        | ""
          id with a line's end       | 10 { 'MQTT' 04 02 0000 0002 610a }          | ""
          user with U+007F           | 10 { 'MQTT' 04 82 0000 'a' 0001 7f }        | ""
          will topic with U+009F     | 10 { 'MQTT' 04 06 0000 'a' 0002 c29f 'p' }  | ""
          lasting without an id      | 10 { 'MQTT' 04 00 0000 '' }                 | 20 02 00 02
          3.1 without an id          | 10 { 'MQIsdp' 03 02 0000 '' }               | 20 02 00 02
          a huge CONNECT             | 10 ffff7f                                   | ""
          """)
  void aBadOpeningIsRefused(String name, String packet, String answer) throws IOException {
    open().send(packet).expect(answer).expectClosed();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          reserved flag            | 03 0000 {} 'a'                                  | 81
          properties overrun       | 02 0000 7f 'a'                                  | 81
          a foreign property       | 02 0000 { 23 0001 } 'a'                         | 81
          a repeated property      | 02 0000 { 21 0001 21 0001 } 'a'                 | 82
          receive maximum 0        | 02 0000 { 21 0000 } 'a'                         | 82
          packet size 0            | 02 0000 { 27 00000000 } 'a'                     | 82
          problem information 2    | 02 0000 { 17 02 } 'a'                           | 82
          response information 2   | 02 0000 { 19 02 } 'a'                           | 82
          data without a method    | 02 0000 { 16 'x' } 'a'                          | 82
          an authentication method | 02 0000 { 15 'SCRAM-SHA-1' } 'a'                | 8c
          a foreign will property  | 06 0000 {} 'a' { 11 00000001 } 't' 'p'          | 81
          a repeated will property | 06 0000 {} 'a' { 01 01 01 01 } 't' 'p'          | 82
          will with a wildcard     | 06 0000 {} 'a' {} 't/+' 'p'                     | 90
          """)
  void aBadConnectGetsItsReasonInVersion5(String name, String rest, String reason)
      throws IOException {
    Raw client = open().send("10 { 'MQTT' 05 " + rest + " }");

    assertThat(client.body(0x20)).startsWith(Raw.bytes("00 " + reason));
    client.expectClosed();
  }

  /** A P stands where version 5 has its properties. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          type 0                     | 00 00                            | 81
          a second CONNECT           | 10 { 'MQTT' 04 02 0000 'a' }     | 82
          CONNACK                    | 20 02 00 00                      | 82
          SUBACK                     | 90 { 0001 P 00 }                 | 82
          UNSUBACK                   | b0 { 0001 P }                    | 82
          PINGRESP                   | d0 00                            | 82
          AUTH                       | f0 00                            | 82
          five bytes of length       | 30 ffffffff01                    | 81
          a padded length            | c0 8000                          | 81
          too large                  | 30 80808002                      | 95
          QoS 3                      | 36 { 't' 0001 P }                | 81
          DUP at QoS 0               | 38 { 't' P }                     | 81
          PUBLISH with id 0          | 32 { 't' 0000 P }                | 82
          PUBLISH with no id         | 32 { 't' }                       | 81
          an empty PUBLISH           | 30 00                            | 81
          topic overrun              | 30 { 0009 <t> }                  | 81
          no topic                   | 30 { '' P }                      | 82
          topic with +               | 30 { 'a/+' P }                   | 81
          topic with #               | 30 { 'a#' P }                    | 81
          topic with U+0000          | 30 { 0001 00 P }                 | 81
          topic in overlong UTF-8    | 30 { 0002 c0af P }               | 81
          topic with a surrogate     | 30 { 0003 edbfbf P }             | 81
          topic with U+0001          | 30 { 0001 01 P }                 | 81
          topic with U+FDD0          | 30 { 0003 efb790 P }             | 81
          topic with U+1FFFF         | 30 { 0004 f09fbfbf P }           | 81
          a filter with U+001F       | 82 { 0001 P 0001 1f 00 }         | 81
          topic of the broker's      | 30 { '$sql/x' P }                | 87
          PUBACK with flags          | 42 02 0001                       | 81
          PUBACK with id 0           | 40 02 0000                       | 82
          a short PUBACK             | 40 01 00                         | 81
          a long PUBACK              | 40 { 0001 00 00 00 }             | 81
          PUBREC with flags          | 51 02 0001                       | 81
          PUBREL without flags       | 60 02 0001                       | 81
          PUBREL with DUP            | 6a 02 0001                       | 81
          PUBCOMP with flags         | 78 02 0001                       | 81
          SUBSCRIBE without flags    | 80 { 0001 P 't' 00 }             | 81
          SUBSCRIBE with id 0        | 82 { 0000 P 't' 00 }             | 82
          SUBSCRIBE to nothing       | 82 { 0001 P }                    | 82
          SUBSCRIBE with no options  | 82 { 0001 P 't' }                | 81
          SUBSCRIBE at QoS 3         | 82 { 0001 P 't' 03 }             | 82
          reserved options           | 82 { 0001 P 't' 40 }             | 81
          an empty filter            | 82 { 0001 P '' 00 }              | 81
          a filter with # inside     | 82 { 0001 P 'a/#/b' 00 }         | 81
          a filter with a+           | 82 { 0001 P 'a+' 00 }            | 81
          a filter not in UTF-8      | 82 { 0001 P 0001 80 00 }         | 81
          a share with no filter     | 82 { 0001 P '$share/g' 00 }      | 81
          a share with no name       | 82 { 0001 P '$share//t' 00 }     | 81
          a share named +            | 82 { 0001 P '$share/+/t' 00 }    | 81
          UNSUBSCRIBE without flags  | a0 { 0001 P 't' }                | 81
          UNSUBSCRIBE from nothing   | a2 { 0001 P }                    | 82
          UNSUBSCRIBE overrun        | a2 { 0001 P 0009 <t> }           | 81
          UNSUBSCRIBE, a bad filter  | a2 { 0001 P '#/a' }              | 81
          PINGREQ with flags         | c1 00                            | 81
          PINGREQ with a body        | c0 01 00                         | 81
          DISCONNECT with flags      | e2 00                            | 81
          a long DISCONNECT          | e0 { 00 00 00 }                  | 81
          """)
  void aBadPacketClosesEitherVersion(String name, String packet, String reason) throws IOException {
    v3().send(packet.replace(" P ", " ")).expectClosed();
    v5().send(packet.replace(" P ", " 00 ")).expectDisconnect(Integer.parseInt(reason, 16));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          no property length          | 30 { 't' }                                  | 81
          an unknown property         | 30 { 't' { 7f 00 } }                        | 81
          a foreign property          | 30 { 't' { 11 00000001 } }                  | 81
          a property cut short        | 30 { 't' { 02 0000 } 0000 }                 | 81
          a repeated property         | 30 { 't' { 03 'a' 03 'a' } }                | 82
          a property not in UTF-8     | 30 { 't' { 26 'k' 0001 ff } }               | 81
          a property with U+0000      | 30 { 't' { 03 0001 00 } }                   | 81
          a property with a tab       | 30 { 't' { 26 'k' 0001 09 } }               | 81
          payload format 2            | 30 { 't' { 01 02 } }                        | 82
          a response topic with #     | 30 { 't' { 08 'r/#' } }                     | 82
          a subscription id           | 30 { 't' { 0b 01 } }                        | 82
          alias 0                     | 30 { 't' { 23 0000 } }                      | 94
          an alias past the maximum   | 30 { 't' { 23 0041 } }                      | 94
          an alias never set          | 30 { '' { 23 0001 } }                       | 82
          PUBACK's reason             | 40 { 0001 01 }                              | 82
          PUBREL's reason             | 62 { 0001 10 }                              | 82
          PUBACK's property           | 40 { 0001 00 { 01 00 } }                    | 81
          subscription id 0           | 82 { 0001 { 0b 00 } 't' 00 }                | 82
          two subscription ids        | 82 { 0001 { 0b 01 0b 02 } 't' 00 }          | 82
          retain handling 3           | 82 { 0001 {} 't' 30 }                       | 82
          No Local on a share         | 82 { 0001 {} '$share/g/t' 04 }              | 82
          UNSUBSCRIBE's property      | a2 { 0001 { 0b 01 } 't' }                   | 81
          DISCONNECT's reason         | e0 { 01 }                                   | 82
          an expiry only at the end   | e0 { 00 { 11 00000001 } }                   | 82
          """)
  void aBadPacketOfVersion5GetsItsReason(String name, String packet, String reason)
      throws IOException {
    v5().send(packet).expectDisconnect(Integer.parseInt(reason, 16));
  }

  @Test
  void aSourcesMessageLosesPropertiesThatAreNotAllowed() {
    byte[] body = Raw.bytes("'t' { 03 'text' 26 'k' 0001 0a } <payload>");

    assertThat(FromServer.forwarded(0x30, Unpooled.wrappedBuffer(body))).isEmpty();
  }

  @Test
  void whatOnlyVersion5HasIsMalformedBefore() throws IOException {
    v3().send("82 { 0001 't' 04 }").expectClosed();
    v3().send("40 { 0001 00 }").expectClosed();
    v3().send("e0 { 00 }").expectClosed();
  }

  @Test
  void whatWouldSwellInMemoryHasALowerCeiling() throws IOException {
    String longTopic = "'" + "t".repeat(40_000) + "'";

    v5().send("82 { 0001 {} " + "'t' 00 ".repeat(70_000) + "}").expectDisconnect(0x95);
    v5().send("30 { 't' {" + "26 '' '' ".repeat(60_000) + "} }").expectDisconnect(0x95);
    v5().send("30 {" + longTopic + "{ 23 0001 } } 30 {" + longTopic + "{ 23 0002 } }")
        .expectDisconnect(0x97);
  }

  @Test
  void theReasonArrivesThoughTheClientGoesOnSending() throws IOException {
    v5().send("30 80808002").send(new byte[4 << 20]).expectDisconnect(0x95);
  }

  @Test
  void nothingAfterARefusedConnectOrAFaultTakesEffect() throws IOException {
    Raw watcher = v3().send("82 { 0001 'after/#' 00 }").expect("90 03 0001 00");

    open()
        .send("10 { 'MQTT' 04 00 0000 '' } 30 { 'after/a' }")
        .expect("20 02 00 02")
        .expectClosed();
    v3().send("30 { 'after/before' } c1 00 30 { 'after/b' }").expectClosed();

    watcher.expect("30 { 'after/before' }").expectNothing();
  }

  @Test
  void aPacketWithAnyByteSpoiltIsTakenOrRefusedButNeverBreaksTheBroker() throws IOException {
    String[] packets = {
      "34 { 'spoilt/a' 0007 { 01 01 02 00000009 23 0001 08 'r' 09 'c' 26 'k' 'v' } <payload> }",
      "82 { 0001 { 0b 8101 26 'k' 'v' } 'spoilt/+' 2d '$share/g/spoilt/#' 01 }",
      "a2 { 0001 { 26 'k' 'v' } 'spoilt/+' 'b' }",
      "50 { 0001 80 { 1f 'why' } }"
    };
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 600; i++) {
      byte[] packet = Raw.bytes(packets[i % packets.length]);
      // The length is left whole, so that the DISCONNECT after it is seen.
      packet[random.nextInt(2, packet.length)] =
          (byte) (random.nextBoolean() ? random.nextInt(4) : random.nextInt());
      try (Raw client = v5().send(packet).send("e0 00")) {
        assertThat(client.socket.getInputStream().readAllBytes())
            .asString()
            .doesNotContain("has failed");
      }
    }
  }
}
