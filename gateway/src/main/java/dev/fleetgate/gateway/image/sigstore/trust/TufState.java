package dev.fleetgate.gateway.image.sigstore.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.sigstore.json.GsonSupplier;
import dev.sigstore.json.JsonParseException;
import dev.sigstore.tuf.MetaStore;
import dev.sigstore.tuf.TargetStore;
import dev.sigstore.tuf.model.SignedTufMeta;
import dev.sigstore.tuf.model.TufMeta;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The verified metadata of a TUF repository, and the one target that is read from it. It is stored
 * whole and only after an update has succeeded, since the updater cannot resume from half of one.
 */
final class TufState implements MetaStore, TargetStore {
  private static final long VERSION = 1;
  private static final List<String> ROLES = List.of("root", "timestamp", "snapshot", "targets");

  private final Map<String, String> roles = new HashMap<>();
  private String target = "";

  /** Anything but a whole state of this version is no state. */
  static TufState decode(Value stored) {
    TufState state = new TufState();
    if (stored.at("version").equals(new IntValue(VERSION))
        && ROLES.stream().noneMatch(role -> stored.at(role).text().isEmpty())) {
      ROLES.forEach(role -> state.roles.put(role, stored.at(role).text()));
      state.target = stored.at("target").text();
    }
    return state;
  }

  Value encode() {
    MapValue.Builder stored = MapValue.builder().put("version", VERSION).put("target", target);
    roles.forEach(stored::put);
    return stored.build();
  }

  String target() {
    return target;
  }

  /** When the first of the roles expires; long ago if one is missing. */
  Instant expiry() {
    return ROLES.stream().map(this::expiry).min(Comparator.naturalOrder()).orElseThrow();
  }

  private Instant expiry(String role) {
    String json = roles.get(role);
    return json == null
        ? Instant.EPOCH
        : OffsetDateTime.parse(Json.parse(json).at("signed").at("expires").text()).toInstant();
  }

  @Override
  public String getIdentifier() {
    return "memory";
  }

  @Override
  public <T extends SignedTufMeta<? extends TufMeta>> Optional<T> readMeta(
      String role, Class<T> type) throws JsonParseException {
    String json = roles.get(role);
    return json == null
        ? Optional.empty()
        : Optional.of(GsonSupplier.GSON.get().fromJson(json, type));
  }

  @Override
  public void writeMeta(String role, SignedTufMeta<? extends TufMeta> meta) {
    roles.put(role, GsonSupplier.GSON.get().toJson(meta));
  }

  @Override
  public void clearMeta(String role) {
    roles.remove(role);
  }

  @Override
  public void writeTarget(String name, byte[] content) {
    target = new String(content, UTF_8);
  }

  @Override
  public byte[] readTarget(String name) {
    return target.getBytes(UTF_8);
  }

  @Override
  public InputStream getTargetInputSteam(String name) {
    return new ByteArrayInputStream(readTarget(name));
  }

  @Override
  public boolean hasTarget(String name) {
    return !target.isEmpty();
  }
}
