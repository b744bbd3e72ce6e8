package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.jspecify.annotations.Nullable;

/** The elliptic curves that Go has. */
public enum Curve {
  P_224("1.3.132.0.33", 28, 1),
  P_256("1.2.840.10045.3.1.7", 32, 1),
  P_384("1.3.132.0.34", 48, 2),
  P_521("1.3.132.0.35", 66, 4);

  private final String oid;
  private final int size;
  private final int weight;

  Curve(String oid, int size, int weight) {
    this.oid = oid;
    this.size = size;
    this.weight = weight;
  }

  static Curve of(Der oid) {
    String dotted = oid.oid();
    return Arrays.stream(values())
        .filter(curve -> curve.oid.equals(dotted))
        .findFirst()
        .orElseThrow(Malformed::new);
  }

  /** The size of a coordinate, in bytes. */
  public int size() {
    return size;
  }

  /** Its name in a JSON Web Key; null if it has none. */
  public @Nullable String jwkName() {
    return this == P_224 ? null : name().replace('_', '-');
  }

  /** The library makes them once, when they are first asked for. */
  X9ECParameters parameters() {
    return CustomNamedCurves.getByOID(new ASN1ObjectIdentifier(oid));
  }

  void payForMultiplying(ResourceMeter meter) {
    meter.work((long) weight * KeyOperationCosts.KEY_OPERATION);
  }
}
