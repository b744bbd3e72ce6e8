package dev.fleetgate.policies.dialect.kyverno.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.dialect.kyverno.variable.ImageExtractor;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Properties of image names and extractors, on seeded random input. */
class ImagePropertiesTest {
  private static final String DIGEST = "@sha256:" + "a".repeat(64);

  private final Random random = new Random(7);

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String anyImage() {
    return pick("", "docker.io/", "index.docker.io/", "Docker.IO/", "r.io/", "R.io/", "r.io:5000/")
        + pick("app", "library/app", "shop/app", "library/shop/app")
        + pick("", ":latest", ":1", DIGEST, ":1" + DIGEST);
  }

  private static ImageInfo info(String image) {
    return ImageInfo.parse(image, ImageDefaults.STANDARD, steps -> {}).orElseThrow();
  }

  @Test
  void anImageHasTheCanonicalSpellingAndThatOfNoOtherRepository() {
    for (int i = 0; i < 1000; i++) {
      String image = anyImage();
      ImageReference pulled = ImageReference.parse(image).orElseThrow();
      List<String> spellings = ImageSpellings.of(info(image));
      assertThat(spellings).as(image).contains(info(image).reference(), pulled.toString());
      assertThat(spellings)
          .as(image)
          .map(each -> ImageReference.parse(each.replaceFirst(":$", "")).orElseThrow().name())
          .containsOnly(pulled.name());
    }
  }

  @Test
  void replacingAnImageChangesThatImageAlone() {
    List<ImageExtractor> extractors =
        List.of(new ImageExtractor("", "/spec/*/*/image", "", "", ""));
    JmesPathContext context =
        new JmesPathContext(Steps.unlimited(), FactReader.onlyTime(Instant.EPOCH));
    for (int i = 0; i < 300; i++) {
      MapValue.Builder spec = MapValue.builder();
      int count = 0;
      for (String key : List.of("0", "a/b", "steps")) {
        List<Value> items = new ArrayList<>();
        do {
          items.add(MapValue.builder().put("image", anyImage()).build());
          count++;
        } while (random.nextBoolean());
        spec.put(key, ListValue.copyOf(items));
      }
      MapValue object = MapValue.builder().put("spec", spec.build()).build();
      List<ImageField> before = ImageExtractor.findAll(extractors, object, context);
      assertThat(before).hasSize(count);
      ImageField chosen = before.get(random.nextInt(count));

      MapValue changed = chosen.replacedIn(object, "other", Steps.unlimited());

      assertThat(ImageField.changed(ImageExtractor.findAll(extractors, changed, context), before))
          .containsExactly(new ImageField(chosen.list(), chosen.key(), chosen.path(), "other"));
      assertThat(chosen.replacedIn(changed, chosen.image(), Steps.unlimited())).isEqualTo(object);
    }
  }
}
