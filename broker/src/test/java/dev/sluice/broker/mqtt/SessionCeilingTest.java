package dev.sluice.broker.mqtt;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What clients are told by a broker that limits how long sessions wait. */
class SessionCeilingTest extends WithBroker {
  @Override
  long maxSessionExpirySeconds() {
    return 0x1000;
  }

  @Test
  void onlyAVersion5ClientThatAsksForMoreIsToldTheCeiling() throws IOException {
    open()
        .send("10 { 'MQTT' 05 02 0000 { 11 00001001 } 'more' }")
        .expect("20 { 00 00 { 11 00001000 22 0040 27 00400000 21 0400 } }");
    open()
        .send("10 { 'MQTT' 05 02 0000 { 11 00001000 } 'enough' }")
        .expect("20 { 00 00 " + WELCOME + " }");
    lasting("old", false);
  }
}
