package dev.sluice.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sluice.proto.wire.Epoch;
import dev.sluice.proto.wire.OriginCursor;
import dev.sluice.proto.wire.StreamCursor;
import org.junit.jupiter.api.Test;

class CursorTest {
  private static final Cursor CURSOR =
      new Cursor(
          dev.sluice.proto.wire.Cursor.newBuilder()
              .setVersion(1)
              .addStreams(
                  StreamCursor.newBuilder()
                      .setStream("weather")
                      .addOrigins(
                          OriginCursor.newBuilder()
                              .setOrigin(-5)
                              .addEpochs(Epoch.newBuilder().setId(99))
                              .setPosition(1234)))
              .build());
  private static final String TOKEN =
      "sluice1.CAESIgoHd2VhdGhlcioXCfv_________EgkJYwAAAAAAAAAg0glbLKWI";

  @Test
  void aStoredTokenStaysReadable() {
    assertThat(CURSOR).hasToString(TOKEN);
    assertThat(Cursor.parse(" " + TOKEN + "\r\n")).isEqualTo(CURSOR).hasSameHashCodeAs(CURSOR);
  }

  @Test
  void everyTruncationAndEveryChangedCharacterIsRefused() {
    for (int at = "sluice1.".length(); at < TOKEN.length(); at++) {
      String head = TOKEN.substring(0, at);
      String changed = head + (TOKEN.charAt(at) < 'a' ? 'z' : 'A') + TOKEN.substring(at + 1);
      for (String bad : new String[] {head, changed, head + "*" + TOKEN.substring(at)}) {
        assertThatIllegalArgumentException()
            .isThrownBy(() -> Cursor.parse(bad))
            .withMessage("the cursor is damaged or cut short");
      }
    }
  }

  @Test
  void otherTextAndOtherVersionsAreRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cursor.parse(""))
        .withMessageStartingWith("not a cursor");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Cursor.parse(TOKEN.replace("sluice1", "sluice2")))
        .withMessageContaining("version 2");
  }
}
