package dev.sluice.broker.access;

import com.google.protobuf.ByteString;
import java.math.BigInteger;

/**
 * The authority's word that one certificate no longer holds. It is signed, so anyone may carry it.
 *
 * @param name whose certificate it was
 * @param signed all of it, in the form that {@link Gate#learn} takes
 */
public record Revocation(BigInteger serial, String name, ByteString signed) {}
