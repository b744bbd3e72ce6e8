package dev.fleetgate.policies.dialect.sigstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ImageGlobTest {
  private static final String DIGEST = "sha256:" + "cd".repeat(32);

  /** By the definition, with no regular expression. */
  private static boolean matches(String glob, String name) {
    if (!glob.startsWith("*")) {
      return glob.isEmpty() || name.isEmpty()
          ? glob.isEmpty() && name.isEmpty()
          : glob.charAt(0) == name.charAt(0) && matches(glob.substring(1), name.substring(1));
    }
    boolean crossesSlashes = glob.startsWith("**");
    return matches(glob.substring(crossesSlashes ? 2 : 1), name)
        || (!name.isEmpty()
            && (crossesSlashes || name.charAt(0) != '/')
            && matches(glob, name.substring(1)));
  }

  private static String random(Random random, int count, String... parts) {
    return random
        .ints(count, 0, parts.length)
        .mapToObj(i -> parts[i])
        .collect(Collectors.joining());
  }

  @Test
  void aDigestsDigitsMatchOnlyAGlobThatNamesADigest() {
    ImageReference image = ImageReference.parse("a.io/app@" + DIGEST).orElseThrow();
    assertThat(ImageGlob.parse("**cd**").orElseThrow().matches(image, Steps.unlimited())).isFalse();
    assertThat(ImageGlob.parse("**" + DIGEST).orElseThrow().matches(image, Steps.unlimited()))
        .isTrue();
  }

  @Test
  void aTagMatchesExactlyIfItsDigestDoes() {
    Random random = new Random(23);
    int matched = 0;
    for (int i = 0; i < 2000; i++) {
      String text =
          "a.io/"
              + random(random, 1 + random.nextInt(2), "a", "b", "/", ".", "*", "**")
              + random(
                  random,
                  1,
                  "*",
                  "**",
                  "@*",
                  "@sha256:*",
                  "@sha256:cd*",
                  "@sha256:0*",
                  "@" + DIGEST);
      ImageGlob glob = ImageGlob.parse(text).orElseThrow();
      ImageReference tag =
          ImageReference.parse("a.io/a" + random(random, random.nextInt(3), "a", "b", "/a", ".b"))
              .orElseThrow();
      ImageReference image = tag.withDigest(DIGEST);
      boolean expected = matches(text, image.toString());
      ImageScope scope = new ImageScope(List.of(glob), List.of());

      assertThat(scope.matches(image, unused -> image, Steps.unlimited()))
          .as("%s on %s", text, image)
          .isEqualTo(expected);
      assertThat(scope.matches(tag, unused -> image, Steps.unlimited()))
          .as("%s on %s", text, tag)
          .isEqualTo(expected);
      assertThat(scope.mayMatch(tag, Steps.unlimited()) || !expected)
          .as("%s on %s", text, tag)
          .isTrue();
      matched += expected ? 1 : 0;
    }
    assertThat(matched).isBetween(100, 1900);
  }
}
