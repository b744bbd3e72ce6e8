package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/** Who must have signed. */
public sealed interface Signer {
  /** Throws {@link IllegalArgumentException} if no signature could ever be verified with it. */
  void validate();

  /** Tells unequal signers apart. Fingerprints are made of it, so it can never change. */
  Value encode();

  /** Any one of the public keys in the text. */
  record Key(String pem) implements Signer {
    @Override
    public void validate() {
      PemText.publicKeys(pem);
    }

    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("key", pem));
    }
  }

  /**
   * Any one of the public keys in a Secret of the calling cluster.
   *
   * @param entry the key in the Secret's {@code data}; empty for a Secret that has only one
   */
  record SecretKey(String namespace, String name, String entry) implements Signer {
    @Override
    public void validate() {
      if (namespace.isEmpty() || name.isEmpty()) {
        throw new IllegalArgumentException("a key's Secret needs a namespace and a name");
      }
    }

    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("secret", namespace, name, entry));
    }
  }

  /**
   * The key of a certificate.
   *
   * @param chain unless it is empty, the certificate must lead to the last one in it
   */
  record Certificate(String pem, String chain) implements Signer {
    @Override
    public void validate() {
      PemText.certificates(pem);
      if (!chain.isEmpty()) {
        PemText.certificates(chain);
      }
    }

    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("certificate", pem, chain));
    }
  }

  /** Anyone with a code-signing certificate from one of these private authorities. */
  record IssuedBy(String authorities) implements Signer {
    @Override
    public void validate() {
      PemText.certificates(authorities);
    }

    @Override
    public Value encode() {
      return ListValue.ofStrings(List.of("issuedBy", authorities));
    }
  }

  /** Any one of the identities, in a certificate from {@link Trust#authorities()}. */
  record Keyless(List<Identity> identities) implements Signer {
    public Keyless {
      identities = List.copyOf(identities);
    }

    @Override
    public void validate() {
      if (identities.isEmpty()) {
        throw new IllegalArgumentException("a keyless signer needs an identity");
      }
      identities.forEach(Identity::validate);
    }

    @Override
    public Value encode() {
      return ListValue.from(identities, Identity::encode);
    }
  }
}
