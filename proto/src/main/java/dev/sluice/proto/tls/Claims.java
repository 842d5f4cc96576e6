package dev.sluice.proto.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What a certificate says of its holder, as URIs among its alternative names: {@code
 * sluice:edge:north}, or {@code sluice:client:pump} with {@code sluice:grant:…} and {@code
 * sluice:at:north}. So whatever else an existing authority has signed counts for nothing here.
 *
 * @param grants a client's, as text
 * @param brokers where a client may connect; if nowhere is named, at every backbone broker
 */
public record Claims(Role role, String name, List<String> grants, List<String> brokers) {
  private static final int DNS_NAME = 2;
  private static final int URI = 6;
  private static final int IP_ADDRESS = 7;

  /** What the holder is. */
  public enum Role {
    EDGE,
    BACKBONE,
    CLIENT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns a certificate's claims, if it has exactly one role. It checks no signature. */
  public static Optional<Claims> of(X509Certificate certificate) {
    List<String> uris = names(certificate, List.of(URI));
    List<Claims> found = new ArrayList<>();
    for (Role role : Role.values()) {
      for (String name : values(uris, role.toString())) {
        found.add(new Claims(role, name, values(uris, "grant"), values(uris, "at")));
      }
    }
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  /** Returns the host names and addresses that a certificate is for. */
  public static List<String> hosts(X509Certificate certificate) {
    return names(certificate, List.of(DNS_NAME, IP_ADDRESS)).stream()
        .map(host -> host.equals("0:0:0:0:0:0:0:1") ? "::1" : host)
        .toList();
  }

  /** Returns whether a client that is meant for these brokers may deal with this one. */
  public static boolean isMeant(List<String> brokers, String name, boolean backbone) {
    return brokers.isEmpty() ? backbone : brokers.contains(name);
  }

  /** Says which brokers those are. */
  public static String describe(List<String> brokers) {
    return brokers.isEmpty() ? "backbone brokers" : "'" + String.join("', '", brokers) + "'";
  }

  /** Returns the URIs that say all this. */
  public List<String> uris() {
    List<String> uris = new ArrayList<>(List.of(uri(role.toString(), name)));
    grants.forEach(grant -> uris.add(uri("grant", grant)));
    brokers.forEach(broker -> uris.add(uri("at", broker)));
    return uris;
  }

  private static String uri(String key, String value) {
    return "sluice:" + key + ":" + URLEncoder.encode(value, UTF_8);
  }

  private static List<String> values(List<String> uris, String key) {
    String prefix = uri(key, "");
    return uris.stream()
        .filter(uri -> uri.startsWith(prefix))
        .map(uri -> URLDecoder.decode(uri.substring(prefix.length()), UTF_8))
        .toList();
  }

  private static List<String> names(X509Certificate certificate, List<Integer> kinds) {
    try {
      Collection<List<?>> all = certificate.getSubjectAlternativeNames();
      return all == null
          ? List.of()
          : all.stream()
              .filter(name -> kinds.contains((Integer) name.get(0)))
              .map(name -> (String) name.get(1))
              .toList();
    } catch (CertificateParsingException e) {
      return List.of();
    }
  }
}
