package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;

/** Points to a manifest or a blob. A text that it lacks is empty. */
public record OciDescriptor(Value json) {
  public String mediaType() {
    return json.at("mediaType").text();
  }

  public String artifactType() {
    return json.at("artifactType").text();
  }

  public String digest() {
    return json.at("digest").text();
  }

  /** Zero if it states none. */
  public long size() {
    return json.at("size") instanceof IntValue size ? size.value() : 0;
  }

  public String annotation(String name) {
    return json.at("annotations").at(name).text();
  }
}
