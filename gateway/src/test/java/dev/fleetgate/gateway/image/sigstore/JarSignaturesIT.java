package dev.fleetgate.gateway.image.sigstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.gateway.testing.sigstore.TestTufRepository;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar lacks BouncyCastleProvider and sigstore-java's dependencies, which other tests have. */
class JarSignaturesIT {
  private static final String SUBJECT = "ci@example.com";
  private static final String ISSUER = "https://issuer.example.com";

  @Test
  void theJarFollowsTufAndVerifiesAKeylessBundle(@TempDir Path folder) throws IOException {
    TestSigstore sigstore = new TestSigstore();
    new TestTufRepository(folder.resolve("tuf"), true)
        .publish(sigstore.trustedRoot(), Instant.now().plusSeconds(3600));
    try (TestRegistry registry = new TestRegistry()) {
      String digest = registry.push("app", "v1");
      String image = registry.host() + "/app@" + digest;
      TestSigner.keyless(sigstore, SUBJECT, ISSUER)
          .stampedBy(sigstore)
          .sign(Format.BUNDLE, digest)
          .attachTo(image);
      Path output = folder.resolve("output.txt");
      Process process =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  Jar.BUILT + File.pathSeparator + "target/test-classes",
                  InTheJar.class.getName(),
                  folder.toString(),
                  image)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        await().atMost(Jar.TIMEOUT).until(() -> !process.isAlive());
      } finally {
        process.destroyForcibly();
      }
      assertThat(Files.readString(output)).contains("verdict: verified");
      assertThat(folder.resolve("state")).as("only serve writes there").doesNotExist();
    }
  }

  /** Runs with the jar and the tests' classes alone. */
  static final class InTheJar {
    public static void main(String[] args) {
      Path folder = Path.of(args[0]);
      String tuf =
          "{tuf: {mirror: '" + folder.resolve("tuf").toUri() + "', root: tuf/1.root.json}}";
      TrustSource ours = TrustSource.CONFIGURED;
      Identity identity = new Identity(TextMatch.exact(ISSUER), TextMatch.exact(SUBJECT));
      Verifier.Builder verifier =
          Verifier.of(new Signer.Keyless(List.of(identity)))
              .trust(new Trust(ours, ours, ours, ours));
      try (VerifyingFleet fleet = new VerifyingFleet(folder, tuf)) {
        System.out.println("verdict: " + fleet.verdict(args[1], verifier));
      }
    }
  }
}
