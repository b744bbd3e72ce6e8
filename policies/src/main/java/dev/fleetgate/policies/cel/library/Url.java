package dev.fleetgate.policies.cel.library;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.cel.runtime.Meter;
import dev.fleetgate.policies.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.cel.runtime.TypeValue;
import dev.fleetgate.policies.golang.Percent;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A URL as Go's {@code net/url} reads it.
 *
 * @param rest what no function shows but equality sees: user, opaque part and fragment
 */
record Url(String scheme, String host, String escapedPath, String query, String rest)
    implements OpaqueValue {
  static final TypeValue TYPE = new TypeValue("kubernetes.URL");

  String hostname() {
    String name = host.substring(0, portColon());
    return name.startsWith("[") && name.endsWith("]") ? name.substring(1, name.length() - 1) : name;
  }

  String port() {
    return host.substring(Math.min(host.length(), portColon() + 1));
  }

  private int portColon() {
    int colon = host.lastIndexOf(':');
    return colon >= 0 && UrlParser.isPort(host.substring(colon)) ? colon : host.length();
  }

  /** A pair with a semicolon or a bad escape is left out. */
  Value parameters(Meter meter) {
    meter.work(query.length());
    Map<String, List<String>> values = new LinkedHashMap<>();
    for (String pair : Splitter.on('&').omitEmptyStrings().split(query)) {
      meter.allocateText(64L + pair.length());
      if (pair.indexOf(';') < 0 && Percent.firstBadEscape(pair) < 0) {
        List<String> parts = Splitter.on('=').limit(2).splitToList(pair.replace('+', ' '));
        values
            .computeIfAbsent(Percent.decodeText(parts.get(0)), key -> new ArrayList<>())
            .add(parts.size() == 1 ? "" : Percent.decodeText(parts.get(1)));
      }
    }
    MapValue.Builder map = MapValue.builder();
    values.forEach((key, texts) -> map.put(key, ListValue.ofStrings(texts)));
    return map.build();
  }

  @Override
  public boolean sameAs(Value other, Meter meter) {
    meter.scan(
        (long) scheme.length()
            + host.length()
            + escapedPath.length()
            + query.length()
            + rest.length());
    return equals(other);
  }

  @Override
  public TypeValue type() {
    return TYPE;
  }
}
