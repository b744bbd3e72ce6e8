package dev.fleetgate.policies.model.certificate;

import com.google.common.base.Strings;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.crypto.AlternativeNames;
import dev.fleetgate.policies.support.crypto.Der;
import dev.fleetgate.policies.support.crypto.DerText;
import dev.fleetgate.policies.support.crypto.DistinguishedName;
import dev.fleetgate.policies.support.crypto.NameConstraints;
import dev.fleetgate.policies.support.golang.GoAddress;
import dev.fleetgate.policies.support.golang.GoUrl;
import dev.fleetgate.policies.support.golang.Percent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names in a certificate as OPA gives them, which is as the fields of Go's structs. */
record NameJson(ResourceMeter meter) {
  private static final String ATTRIBUTE = "2.5.4.";

  Value distinguished(DistinguishedName name) {
    return MapValue.builder()
        .put("CommonName", last(strings(name, 3)))
        .put("SerialNumber", last(strings(name, 5)))
        .put("Country", texts(strings(name, 6)))
        .put("Locality", texts(strings(name, 7)))
        .put("Province", texts(strings(name, 8)))
        .put("StreetAddress", texts(strings(name, 9)))
        .put("Organization", texts(strings(name, 10)))
        .put("OrganizationalUnit", texts(strings(name, 11)))
        .put("PostalCode", texts(strings(name, 17)))
        .put("Names", GoJson.slice(name.attributes(), this::attribute, meter))
        .put("ExtraNames", NullValue.NULL)
        .build();
  }

  private static List<String> strings(DistinguishedName name, int type) {
    String oid = ATTRIBUTE + type;
    return name.attributes().stream()
        .filter(attribute -> attribute.type().equals(oid))
        .flatMap(attribute -> Stream.ofNullable(DerText.string(attribute.value())))
        .toList();
  }

  private static Value last(List<String> texts) {
    return new StringValue(texts.isEmpty() ? "" : texts.get(texts.size() - 1));
  }

  Value attribute(DistinguishedName.Attribute attribute) {
    Der given = attribute.value();
    String text = DerText.string(given);
    Value value =
        switch (given.tag()) {
          case Der.BOOLEAN -> BoolValue.of(given.bool());
          case Der.INTEGER -> IntValue.of(given.smallInteger());
          case Der.OCTET_STRING -> GoJson.bytes(given.content(), meter);
          case Der.OID -> GoJson.oid(given.oid(), meter);
          default -> text == null ? NullValue.NULL : new StringValue(text);
        };
    return MapValue.builder()
        .put("Type", GoJson.oid(attribute.type(), meter))
        .put("Value", value)
        .build();
  }

  MapValue alternative(AlternativeNames names) {
    return MapValue.builder()
        .put("DNSNames", texts(names.hosts()))
        .put("EmailAddresses", texts(names.emails()))
        .put("IPAddresses", GoJson.slice(names.addresses(), this::address, meter))
        .put("URIs", GoJson.slice(names.uris(), this::url, meter))
        .build();
  }

  MapValue constraints(@Nullable NameConstraints constraints) {
    NameConstraints.Subtrees none =
        new NameConstraints.Subtrees(List.of(), List.of(), List.of(), List.of());
    return MapValue.builder()
        .put("PermittedDNSDomainsCritical", constraints != null && constraints.critical())
        .putAll(subtrees("Permitted", constraints == null ? none : constraints.permitted()))
        .putAll(subtrees("Excluded", constraints == null ? none : constraints.excluded()))
        .build();
  }

  private MapValue subtrees(String prefix, NameConstraints.Subtrees subtrees) {
    return MapValue.builder()
        .put(prefix + "DNSDomains", texts(subtrees.hosts()))
        .put(prefix + "EmailAddresses", texts(subtrees.emails()))
        .put(prefix + "URIDomains", texts(subtrees.uriHosts()))
        .put(prefix + "IPRanges", GoJson.slice(subtrees.ranges(), this::range, meter))
        .build();
  }

  private Value range(NameConstraints.Range range) {
    return MapValue.builder()
        .put("IP", address(range.address()))
        .put("Mask", GoJson.bytes(range.mask(), meter))
        .build();
  }

  private Value address(byte[] bytes) {
    meter.work(60);
    return GoJson.text(GoAddress.of(bytes).canonical(), meter);
  }

  private Value url(GoUrl url) {
    return MapValue.builder()
        .put("Scheme", url.scheme())
        .put("Opaque", url.opaque())
        .put("User", url.user() == null ? NullValue.NULL : MapValue.EMPTY)
        .put("Host", url.host())
        .put("OmitHost", url.omitsHost())
        .put("Path", GoJson.string(Percent.decode(url.path()), meter))
        .put("RawPath", url.rawPath())
        .put("ForceQuery", "".equals(url.query()))
        .put("RawQuery", Strings.nullToEmpty(url.query()))
        .put("Fragment", GoJson.string(Percent.decode(url.fragment()), meter))
        .put("RawFragment", url.rawFragment())
        .build();
  }

  private Value texts(List<String> texts) {
    return GoJson.slice(texts, StringValue::new, meter);
  }
}
