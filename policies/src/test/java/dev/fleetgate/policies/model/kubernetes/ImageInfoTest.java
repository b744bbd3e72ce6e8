package dev.fleetgate.policies.model.kubernetes;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ImageInfoTest {
  private static final String LABEL = "[a-zA-Z0-9]++(?:-++[a-zA-Z0-9]++)*+";
  private static final String HOST = "(?:" + LABEL + "(?:\\." + LABEL + ")*+|\\[[a-fA-F0-9:]++])";
  private static final String COMPONENT = "[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+";
  private static final Pattern REFERENCE =
      Pattern.compile(
          ("(?:(" + HOST + "(?::\\d++)?)/)?(" + COMPONENT + "(?:/" + COMPONENT + ")*+)")
              + "(?::(\\w[\\w.-]{0,127}+))?"
              + "(?:@(sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}))?");
  private static final Pattern NAMES_REGISTRY = Pattern.compile("localhost/|[^/]*[.:A-Z][^/]*/");

  private static final List<String> VALID =
      List.of(
          "nginx",
          "team/a--b__c_d.e:_V1.0-x",
          "localhost/app",
          "Reg-1.test:5000/a/b:1@sha256:" + "0f".repeat(32),
          "a_b.test/app@sha384:" + "a9".repeat(48),
          "[fd00::1]:80/app@sha512:" + "b".repeat(128),
          "[::1]/app:" + "t".repeat(128),
          "a.test/" + "p".repeat(255));

  @Test
  void agreesWithTheGrammarOnReferencesAndTheirMisspellings() {
    Random random = new Random(23);
    String characters = "afgzAF09..--__//::@[] \né";
    int valid = 0;
    for (int i = 0; i < 40_000; i++) {
      StringBuilder text = new StringBuilder(VALID.get(i % VALID.size()));
      for (int edits = random.nextInt(4); edits > 0 && !text.isEmpty(); edits--) {
        int place = random.nextInt(Math.min(text.length(), random.nextBoolean() ? 32 : 999) + 1);
        char added = characters.charAt(random.nextInt(characters.length()));
        text.replace(place, place + random.nextInt(3), random.nextInt(4) == 0 ? "" : "" + added);
      }
      String image = text.toString();
      Optional<ImageInfo> parsed = ImageInfo.parse(image, ImageDefaults.STANDARD, steps -> {});
      assertThat(parsed).as(image).isEqualTo(byGrammar(image));
      valid += parsed.isPresent() ? 1 : 0;
    }
    assertThat(valid).isBetween(12_000, 28_000);
  }

  private static Optional<ImageInfo> byGrammar(String image) {
    boolean named = NAMES_REGISTRY.matcher(image).lookingAt();
    Matcher parts = REFERENCE.matcher(named ? image : "docker.io/" + image);
    return !parts.matches() || parts.group(2).length() > 255
        ? Optional.empty()
        : Optional.of(
            new ImageInfo(
                requireNonNullElse(parts.group(1), ""),
                parts.group(2),
                requireNonNullElse(parts.group(3), parts.group(4) == null ? "latest" : ""),
                requireNonNullElse(parts.group(4), "")));
  }
}
