package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** Where the certificates or keys of one kind of Sigstore service come from. */
public sealed interface TrustSource {
  /** The gateway's trusted root, which is Sigstore's public one unless it is configured. */
  TrustSource CONFIGURED = new Configured();

  /** Tells unequal sources apart. Fingerprints are made of it, so it can never change. */
  Value encode();

  record Configured() implements TrustSource {
    @Override
    public Value encode() {
      return ListValue.EMPTY;
    }
  }

  /** The certificates of authorities, in any order, or the public keys of logs. */
  record Inline(String pem) implements TrustSource {
    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("pem", pem));
    }
  }

  /** The text of a {@code trusted_root.json}. */
  record Document(String json) implements TrustSource {
    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("json", json));
    }
  }

  /**
   * A trusted root in a TUF repository. Only a fleet's policy may name one.
   *
   * @param mirror an {@code https}, {@code http} or {@code file} URL
   * @param root the text of the first {@code root.json}, or else the path of that file on the
   *     gateway; empty for that of Sigstore's public repository
   */
  record Tuf(String mirror, String root, String target) implements TrustSource {
    public static final String DEFAULT_TARGET = "trusted_root.json";

    public static boolean isMirror(String url) {
      return url.matches("(https?://[^/@?#\\s]+(?=/|$)|file:/)[^?#\\s]*");
    }

    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("tuf", mirror, root, target));
    }
  }
}
