package dev.fleetgate.policies.support.crypto;

import java.util.List;
import java.util.stream.Stream;

/** A subject or an issuer, with its attributes in order. */
public record DistinguishedName(Der raw, List<Attribute> attributes) {
  public record Attribute(String type, Der value) {
    static Attribute parse(Der element) {
      Der.Fields fields = element.fields();
      return new Attribute(fields.next().oid(), fields.next());
    }
  }

  static DistinguishedName parse(Der raw) {
    Stream<Der> attributes = raw.items().stream().flatMap(set -> set.items(Der.SET).stream());
    return new DistinguishedName(raw, attributes.map(Attribute::parse).toList());
  }

  /** A certificate's names may hold only strings. */
  static DistinguishedName ofStrings(Der raw) {
    DistinguishedName name = parse(raw);
    name.attributes.forEach(attribute -> Malformed.ifNull(DerText.string(attribute.value)));
    return name;
  }
}
