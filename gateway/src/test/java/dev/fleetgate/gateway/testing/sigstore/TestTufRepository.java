package dev.fleetgate.gateway.testing.sigstore;

import static dev.fleetgate.gateway.testing.sigstore.TestKeys.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.sigstore.json.canonicalizer.JsonCanonicalizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;

/** A TUF repository in a folder, with one key for all roles and one target. */
public final class TestTufRepository {
  private final Path folder;
  private final boolean consistent;
  private KeyPair keys = TestKeys.generate("Ed25519");
  private int rootVersion;
  private int version;

  /** With consistent snapshots, a file's name starts with its version or hash. */
  public TestTufRepository(Path folder, boolean consistent) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.consistent = consistent;
    Files.createDirectories(folder.resolve("targets"));
    writeRoot(List.of(keys));
  }

  public Path firstRoot() {
    return folder.resolve("1.root.json");
  }

  public void rotateKey() throws IOException {
    KeyPair old = keys;
    keys = TestKeys.generate("Ed25519");
    writeRoot(List.of(old, keys));
  }

  public void publish(String trustedRoot, Instant expires) throws IOException {
    version++;
    byte[] target = trustedRoot.getBytes(UTF_8);
    HashCode hash = TestKeys.sha256(target);
    Files.write(
        folder.resolve("targets/" + (consistent ? hash + "." : "") + "trusted_root.json"), target);
    String prefix = consistent ? version + "." : "";
    String targets =
        "{\"targets\": {\"trusted_root.json\": {\"length\": %s, \"hashes\": {\"sha256\": \"%s\"}}}}";
    String meta = "{\"meta\": {\"%s.json\": {\"version\": %s}}}";
    List<KeyPair> signers = List.of(keys);
    write(prefix, role("targets", version, expires, json(targets, target.length, hash)), signers);
    write(prefix, role("snapshot", version, expires, json(meta, "targets", version)), signers);
    write("", role("timestamp", version, expires, json(meta, "snapshot", version)), signers);
  }

  private void writeRoot(List<KeyPair> signers) throws IOException {
    MapValue members =
        json(
            """
            {"consistent_snapshot": %s,
             "keys": {"%s": {"keytype": "ed25519", "scheme": "ed25519", "keyval": {"public": "%2$s"}}},
             "roles": {"root": %s, "targets": %3$s, "snapshot": %3$s, "timestamp": %3$s}}""",
            consistent, id(keys), "{\"keyids\": [\"" + id(keys) + "\"], \"threshold\": 1}");
    rootVersion++;
    write(
        rootVersion + ".",
        role("root", rootVersion, Instant.parse("2200-01-01T00:00:00Z"), members),
        signers);
  }

  private static MapValue role(String type, int version, Instant expires, MapValue members) {
    return MapValue.builder()
        .put("_type", type)
        .put("spec_version", "1.0")
        .put("version", version)
        .put("expires", Instant.ofEpochSecond(expires.getEpochSecond()).toString())
        .putAll(members)
        .build();
  }

  private void write(String prefix, MapValue role, List<KeyPair> signers) throws IOException {
    byte[] canonical = new JsonCanonicalizer(Json.text(role)).getEncodedUTF8();
    Value signatures =
        ListValue.from(
            signers,
            signer ->
                json(
                    "{\"keyid\": \"%s\", \"sig\": \"%s\"}",
                    id(signer), HexFormat.of().formatHex(TestKeys.sign(signer, canonical))));
    Files.write(
        folder.resolve(prefix + role.at("_type").text() + ".json"),
        Json.bytes(MapValue.builder().put("signed", role).put("signatures", signatures).build()));
  }

  /** The bare key in hex. */
  private static String id(KeyPair keys) {
    return HexFormat.of().formatHex(keys.getPublic().getEncoded(), 12, 44);
  }
}
