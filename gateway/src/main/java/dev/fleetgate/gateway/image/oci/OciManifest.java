package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;
import java.util.Optional;

/** A manifest or an index. In one that a registry gave, each descriptor has a valid digest. */
public record OciManifest(String digest, MapValue json) {
  public Optional<OciDescriptor> config() {
    return json.at("config") instanceof MapValue config
        ? Optional.of(new OciDescriptor(config))
        : Optional.empty();
  }

  public List<OciDescriptor> layers() {
    return descriptors("layers");
  }

  /** An index's entries. */
  public List<OciDescriptor> manifests() {
    return descriptors("manifests");
  }

  private List<OciDescriptor> descriptors(String member) {
    return json.at(member) instanceof ListValue list
        ? list.items().stream().map(OciDescriptor::new).toList()
        : List.of();
  }
}
