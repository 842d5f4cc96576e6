package dev.sluice.proto;

/** How hard an encoder looks for a short form. Any decoder reads the output of either. */
public enum Effort {
  /** A pass or two over each column. For clients and the log. */
  FAST,
  /** Weighs every form, and leaves text in an order that suits a compressor. For links. */
  SMALL
}
