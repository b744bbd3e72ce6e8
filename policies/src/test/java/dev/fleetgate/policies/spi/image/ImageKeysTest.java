package dev.fleetgate.policies.spi.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.spi.fact.Tenant;
import dev.fleetgate.policies.spi.image.RegistryAccess.PullSecret;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageKeysTest {
  private static final List<NameGlob> SHOP = List.of(NameGlob.parse("shop-*"));
  private static final ImageReference IMAGE = ImageReference.parse("reg.test/app:v1").orElseThrow();

  @ParameterizedTest
  @CsvSource({
    "app, index.docker.io/library/app:latest",
    "docker.io/team/app:v1, index.docker.io/team/app:v1",
    "localhost/app, localhost/app:latest",
    "Reg.Test:5000/a/b, reg.test:5000/a/b:latest",
    "reg.test/../app,",
    "user@reg.test/app,",
    "reg.test/app?x=1,",
    "reg.test/app@sha256:abc,"
  })
  void readsANameAsARuntimeDoes(String text, String canonical) {
    assertThat(ImageReference.parse(text).map(Object::toString).orElse(null)).isEqualTo(canonical);
  }

  @Test
  void whatIsParsedIsSafeInAUrlAndReadsBackTheSame() {
    Random random = new Random(4);
    List<String> pieces =
        List.of("a", "b1", "r.test", "/", "/", ":", "5", ".", "-", "_", "@", "%", "#");
    int parsed = 0;
    for (int i = 0; i < 5000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(6), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      for (ImageReference image : ImageReference.parse(text).stream().toList()) {
        parsed++;
        assertThat(image.name()).matches("[a-z0-9.:-]+(/[a-z0-9][a-z0-9._-]*)+");
        assertThat(ImageReference.parse(image.toString())).contains(image);
      }
    }
    assertThat(parsed).isGreaterThan(200);
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:5000/*, 127.0.0.1:5000",
    "127.0.0.1:5000*, 127.0.0.1:5000",
    "Reg.test/app:v1, reg.test",
    "localhost/app, localhost",
    "[::1]:5000/a, [::1]:5000",
    "127.0.0.1:*/app,",
    "*.reg.test/*,",
    "reg.test*,",
    "reg.t?st/app,",
    "team/app,",
    "*,"
  })
  void aPatternNamesAHostOnlyInFull(String pattern, String host) {
    assertThat(NamedRegistries.in(List.of(pattern)).hosts())
        .isEqualTo(host == null ? Set.of() : Set.of(host));
  }

  @Test
  void aTenantAsksOnlyAsItselfAndWithItsOwnSecrets() {
    Tenant tenant = new Tenant("shop", SHOP);
    RegistryAccess own = new RegistryAccess(SHOP, Set.of(), List.of(), false);
    assertThat(key(own.withSecrets(List.of(new PullSecret("shop-a", "pull")))).readableBy(tenant))
        .isTrue();
    assertThat(key(own.withSecrets(List.of(new PullSecret("kyverno", "pull")))).readableBy(tenant))
        .isFalse();
    assertThat(key(new RegistryAccess(List.of(), Set.of(), List.of(), false)).readableBy(tenant))
        .isFalse();
  }

  @Test
  void theRecordedFormsStay() {
    RegistryAccess access =
        new RegistryAccess(
            SHOP, Set.of("reg.test", "x.test"), List.of(new PullSecret("shop-a", "pull")), true);
    assertThat(key(access).encode())
        .isEqualTo(
            Json.parse(
                """
                {"type": "imageDigest", "image": "reg.test/app:v1", "tenant": ["shop-*"],
                 "secrets": ["shop-a/pull"], "named": true, "insecure": true, "pinned": true}
                """));
    String digest = "sha256:" + "0".repeat(64);
    RegistryAccess plain = new RegistryAccess(List.of(), Set.of(), List.of(), false);
    assertThat(Json.text(new ImageManifest(IMAGE.withDigest(digest), plain).encode()))
        .isEqualTo("{\"type\":\"imageManifest\",\"image\":\"reg.test/app@" + digest + "\"}");
  }

  private static TagDigest key(RegistryAccess access) {
    return new TagDigest(IMAGE, access, true);
  }
}
