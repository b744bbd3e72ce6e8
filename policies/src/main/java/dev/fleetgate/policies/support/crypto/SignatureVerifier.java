package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.security.spec.RSAPublicKeySpec;
import java.util.function.Supplier;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA384Digest;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.crypto.generators.MGF1BytesGenerator;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.MGFParameters;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;

/** Checks signatures. A key of another type than the scheme's verifies nothing. */
public final class SignatureVerifier {
  private static final int MIN_RSA_BITS = 1024;

  /** The hashes that a signature may use. */
  public enum Hash {
    SHA256(SHA256Digest::new),
    SHA384(SHA384Digest::new),
    SHA512(SHA512Digest::new);

    @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
    private final Supplier<Digest> digest;

    Hash(Supplier<Digest> digest) {
      this.digest = digest;
    }

    /** In bytes. */
    int size() {
      return digest.get().getDigestSize();
    }
  }

  private SignatureVerifier() {}

  public static boolean hmac(
      byte[] secret, Hash hash, byte[] message, byte[] signature, ResourceMeter meter) {
    KeyOperationCosts.payForHashing(secret, meter);
    KeyOperationCosts.payForHashing(message, meter);
    HMac mac = new HMac(hash.digest.get());
    mac.init(new KeyParameter(secret));
    mac.update(message, 0, message.length);
    byte[] expected = new byte[mac.getMacSize()];
    mac.doFinal(expected, 0);
    return MessageDigest.isEqual(expected, signature);
  }

  public static boolean pkcs1(
      PublicKey key, Hash hash, byte[] message, byte[] signature, ResourceMeter meter) {
    return key instanceof PublicKey.Rsa rsa
        && fits(rsa, signature, meter)
        && rsa(rsa, hash + "withRSA", null, message, signature, meter);
  }

  /** With a salt as long as the hash. */
  public static boolean pss(
      PublicKey key, Hash hash, byte[] message, byte[] signature, ResourceMeter meter) {
    return key instanceof PublicKey.Rsa rsa
        && fits(rsa, signature, meter)
        && rsa(rsa, "RSASSA-PSS", salted(hash, hash.size()), message, signature, meter);
  }

  public static boolean pssWithAnySalt(
      PublicKey key, Hash hash, byte[] message, byte[] signature, ResourceMeter meter) {
    if (!(key instanceof PublicKey.Rsa rsa) || !fits(rsa, signature, meter)) {
      return false;
    }
    int saltLength = saltLength(rsa, hash, signature);
    return rsa(rsa, "RSASSA-PSS", salted(hash, saltLength), message, signature, meter);
  }

  /** Also pays for the check. */
  private static boolean fits(PublicKey.Rsa key, byte[] signature, ResourceMeter meter) {
    int bits = key.modulus().bitLength();
    if (!key.isUsable() || bits < MIN_RSA_BITS || signature.length != (bits + 7) / 8) {
      return false;
    }
    KeyOperationCosts.payForRsa(bits, meter);
    return true;
  }

  private static PSSParameterSpec salted(Hash hash, int saltLength) {
    String name = "SHA-" + hash.size() * Byte.SIZE;
    return new PSSParameterSpec(name, "MGF1", new MGF1ParameterSpec(name), saltLength, 1);
  }

  /** The JDK needs the salt's length. The salt follows the zeros and the one in RFC 8017's DB. */
  private static int saltLength(PublicKey.Rsa key, Hash hash, byte[] signature) {
    int bits = key.modulus().bitLength() - 1;
    int length = (bits + 7) / 8;
    BigInteger encoded = new BigInteger(1, signature).modPow(key.exponent(), key.modulus());
    byte[] bytes = BigIntegers.asUnsignedByteArray(signature.length, encoded);
    int start = bytes.length - length;
    byte[] block = new byte[length - hash.size() - 1];
    MGF1BytesGenerator mask = new MGF1BytesGenerator(hash.digest.get());
    mask.init(new MGFParameters(bytes, start + block.length, hash.size()));
    mask.generateBytes(block, 0, block.length);
    for (int i = 0; i < block.length; i++) {
      int used = i == 0 ? 0xff >> (length * Byte.SIZE - bits) : 0xff;
      if (((block[i] ^ bytes[start + i]) & used) != 0) {
        return block.length - i - 1;
      }
    }
    return 0;
  }

  /** BouncyCastle would first test the modulus for primality, which can take seconds. */
  private static boolean rsa(
      PublicKey.Rsa key,
      String algorithm,
      @Nullable PSSParameterSpec parameters,
      byte[] message,
      byte[] signature,
      ResourceMeter meter) {
    KeyOperationCosts.payForHashing(message, meter);
    try {
      Signature verifier = Signature.getInstance(algorithm);
      if (parameters != null) {
        verifier.setParameter(parameters);
      }
      verifier.initVerify(
          KeyFactory.getInstance("RSA")
              .generatePublic(new RSAPublicKeySpec(key.modulus(), key.exponent())));
      verifier.update(message);
      return verifier.verify(signature);
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException(missing);
    } catch (GeneralSecurityException unfit) {
      return false;
    }
  }

  public static boolean ecdsa(
      PublicKey key, Hash hash, byte[] message, BigInteger r, BigInteger s, ResourceMeter meter) {
    if (!(key instanceof PublicKey.Ec ec)) {
      return false;
    }
    ec.curve().payForMultiplying(meter);
    KeyOperationCosts.payForHashing(message, meter);
    Digest digest = hash.digest.get();
    digest.update(message, 0, message.length);
    byte[] hashed = new byte[digest.getDigestSize()];
    digest.doFinal(hashed, 0);
    ECDSASigner verifier = new ECDSASigner();
    verifier.init(
        false,
        new ECPublicKeyParameters(ec.point(), new ECDomainParameters(ec.curve().parameters())));
    return verifier.verifySignature(hashed, r, s);
  }

  public static boolean ed25519(
      PublicKey key, byte[] message, byte[] signature, ResourceMeter meter) {
    if (!(key instanceof PublicKey.Ed25519 ed) || signature.length != Ed25519.SIGNATURE_SIZE) {
      return false;
    }
    meter.work(KeyOperationCosts.KEY_OPERATION);
    KeyOperationCosts.payForHashing(message, meter);
    return Ed25519.verify(signature, 0, ed.point(), 0, message, 0, message.length);
  }
}
