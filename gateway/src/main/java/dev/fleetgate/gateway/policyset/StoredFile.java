package dev.fleetgate.gateway.policyset;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file as {@code {"name", "content"}}, in base64. One with a Secret is stored without the
 * Secret's values, and has the digest of the whole file as {@code "original"}.
 */
final class StoredFile {
  private static final Logger LOG = LoggerFactory.getLogger(StoredFile.class);
  private static final String ORIGINAL = "original";

  private StoredFile() {}

  static MapValue whole(SourceFile file) {
    return MapValue.builder()
        .put("name", file.name())
        .put("content", Base64.getEncoder().encodeToString(file.content()))
        .build();
  }

  static ListValue all(Bundle bundle) {
    return ListValue.from(bundle.files(), StoredFile::withoutSecrets);
  }

  /** Empty after reporting that {@code origin} is damaged. */
  static List<SourceFile> readAll(Value stored, Path origin, Problems problems) {
    try {
      return stored.items().stream().map(StoredFile::read).toList();
    } catch (IllegalArgumentException error) {
      problems.error(Location.of(origin), "is damaged");
      return List.of();
    }
  }

  private static MapValue withoutSecrets(SourceFile file) {
    if (file.blanked()) {
      // Its original's digest is gone, but it must still be read back as blanked.
      return whole(file).with(ORIGINAL, new StringValue("unknown"));
    }
    List<Manifest> manifests = Manifest.readAll(file, new Problems());
    if (manifests.stream().noneMatch(StoredFile::isSecret)) {
      return whole(file);
    }
    return MapValue.builder()
        .putAll(whole(new SourceFile(file.name(), blanked(manifests))))
        .put(ORIGINAL, digest(file))
        .build();
  }

  private static boolean isSecret(Manifest manifest) {
    return manifest.type().kind().equals(ObjectType.SECRET.kind())
        && manifest.type().group().isEmpty();
  }

  /** Each object stays on the line at which it began. */
  private static byte[] blanked(List<Manifest> manifests) {
    StringBuilder text =
        new StringBuilder("{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [");
    String separator = "";
    int line = 1;
    for (Manifest manifest : manifests) {
      if (manifest.root().value() instanceof MapValue written) {
        // The items of a typed list do not name their type.
        MapValue object =
            MapValue.builder()
                .putUnlessEmpty("apiVersion", manifest.type().apiVersion())
                .putUnlessEmpty("kind", manifest.type().kind())
                .putAll(isSecret(manifest) ? SecretValues.blanked(written) : written)
                .build();
        int start = Math.max(line, manifest.location().line());
        text.append(separator).append("\n".repeat(start - line)).append(Json.text(object));
        separator = ",";
        line = start;
      }
    }
    return text.append("]}").toString().getBytes(UTF_8);
  }

  /** Secrets have their values only while the file is still in its place, unchanged. */
  private static SourceFile read(Value stored) {
    return read(stored, List.of());
  }

  /** A file with Secrets is also looked for among {@code others}. */
  static SourceFile read(Value stored, List<SourceFile> others) {
    String name = stored.at("name").text();
    byte[] content = Base64.getDecoder().decode(stored.at("content").text());
    if (stored.at(ORIGINAL).isNull()) {
      return new SourceFile(name, content);
    }
    for (SourceFile other : others) {
      if (digest(other).equals(stored.at(ORIGINAL).text())) {
        return other;
      }
    }
    Path path = Path.of(name);
    SourceFile present = Files.isRegularFile(path) ? Disk.read(path, new Problems()) : null;
    if (present != null && digest(present).equals(stored.at(ORIGINAL).text())) {
      return present;
    }
    LOG.warn(
        "{} has changed and its Secrets' values are not stored, so the stored policies cannot read them",
        name);
    return new SourceFile(name, content, true);
  }

  private static String digest(SourceFile file) {
    return Hashing.sha256().hashBytes(file.content()).toString();
  }
}
