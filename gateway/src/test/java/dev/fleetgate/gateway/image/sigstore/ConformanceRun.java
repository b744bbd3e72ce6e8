package dev.fleetgate.gateway.image.sigstore;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.verify.Layer;
import dev.fleetgate.gateway.image.sigstore.verify.LayerVerifier;
import dev.fleetgate.gateway.image.sigstore.verify.Rejection;
import dev.fleetgate.gateway.image.sigstore.verify.Services;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Runs the {@code bundle-verify} cases of sigstore-conformance, and fails if it accepts a bad one
 * or refuses a good one. Its arguments are the folder of the cases, and the {@code
 * trusted_root.json} of Sigstore's public instance.
 */
public final class ConformanceRun {
  private static final String ISSUER = "https://token.actions.githubusercontent.com";
  private static final String SUBJECT =
      "https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon"
          + "/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main";

  private ConformanceRun() {}

  public static void main(String[] args) throws IOException {
    Map<String, Integer> counts = new TreeMap<>();
    for (Path folder : Disk.list(Path.of(args[0]))) {
      if (Files.isDirectory(folder)) {
        String refusal = refusal(folder, Files.readString(Path.of(args[1])));
        String outcome =
            (folder.toString().endsWith("_fail") ? "bad" : "good")
                + (refusal.isEmpty() ? " accepted" : " refused");
        counts.merge(outcome, 1, Integer::sum);
        System.out.printf("%-13s %s %s%n", outcome, folder.getFileName(), refusal);
      }
    }
    System.out.println(counts);
    System.exit(counts.keySet().equals(Set.of("good accepted", "bad refused")) ? 0 : 1);
  }

  private static String refusal(Path folder, String publicRoot) throws IOException {
    Path artifact =
        folder.resolve(Files.exists(folder.resolve("artifact")) ? "artifact" : "../a.txt");
    String digest = "sha256:" + Hashing.sha256().hashBytes(Files.readAllBytes(artifact));
    String key = read(folder, "key.pub", "");
    Identity identity =
        new Identity(
            TextMatch.exact(read(folder, "issuer", ISSUER)),
            TextMatch.exact(read(folder, "identity", SUBJECT)));
    Signer signer = key.isEmpty() ? new Signer.Keyless(List.of(identity)) : new Signer.Key(key);
    Verifier verifier = Verifier.of(signer).claim(new Claim.Signature(true)).build();
    try {
      TrustedRoot root = TrustedRoot.parse(read(folder, "trusted_root.json", publicRoot));
      return new LayerVerifier(
              verifier, signer, Services.of(verifier, source -> root), Instant.now())
          .verify(
              new Layer(Layer.Kind.BUNDLE, "", MapValue.EMPTY),
              Files.readAllBytes(folder.resolve("bundle.sigstore.json")),
              digest)
          .map(verified -> "")
          .orElse("it makes another claim");
    } catch (Rejection | IllegalArgumentException refused) {
      return refused.getMessage();
    }
  }

  private static String read(Path folder, String name, String otherwise) throws IOException {
    Path file = folder.resolve(name);
    return Files.exists(file) ? Files.readString(file).strip() : otherwise;
  }
}
