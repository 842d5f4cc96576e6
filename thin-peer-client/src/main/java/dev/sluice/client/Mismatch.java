package dev.sluice.client;

import java.io.IOException;

/** One end will not take the other's credentials, so dialling that address again is no use. */
final class Mismatch extends IOException {
  Mismatch(String reason) {
    super(reason);
  }
}
