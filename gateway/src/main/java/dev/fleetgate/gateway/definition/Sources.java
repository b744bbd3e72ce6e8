package dev.fleetgate.gateway.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.source.SourceFile;
import java.util.List;
import java.util.Map;

/** The text that a definition is compiled from: the configuration, and each policy set's files. */
public record Sources(SourceFile config, Map<String, List<SourceFile>> policySets) {
  /** A short digest of the content, the same on every replica. */
  String revision() {
    Hasher hasher = Hashing.sha256().newHasher().putBytes(config.content());
    policySets.forEach(
        (name, files) -> {
          hasher.putString(name, UTF_8).putInt(files.size());
          files.forEach(file -> hasher.putInt(file.content().length).putBytes(file.content()));
        });
    return hasher.hash().toString().substring(0, 12);
  }
}
