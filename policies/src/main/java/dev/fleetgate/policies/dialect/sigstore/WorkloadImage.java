package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.Violation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An image of a container or a volume.
 *
 * @param list the member of the Pod's spec that has it
 * @param owner the name of the container or volume
 * @param reference null if the text names no image
 */
record WorkloadImage(
    PodSpecKind kind,
    String list,
    int index,
    String owner,
    String text,
    @Nullable ImageReference reference) {
  private static final String VOLUMES = "volumes";
  private static final List<String> LISTS =
      List.of("initContainers", "containers", "ephemeralContainers", VOLUMES);

  /** All that the object has. */
  static List<WorkloadImage> in(PodSpecKind kind, Value object, Steps steps) {
    Value spec = kind.podSpecOf(object);
    List<WorkloadImage> images = new ArrayList<>();
    for (String list : LISTS) {
      List<Value> items = spec.at(list).items();
      for (int i = 0; i < items.size(); i++) {
        Value image = items.get(i).at("image");
        String text = (list.equals(VOLUMES) ? image.at("reference") : image).text();
        steps.take(2L + text.length());
        if (!text.isEmpty()) {
          String owner = items.get(i).at("name").text();
          ImageReference reference = ImageReference.parse(text).orElse(null);
          images.add(new WorkloadImage(kind, list, i, owner, text, reference));
        }
      }
    }
    return images;
  }

  /** The same for an image that an update leaves as it is, even if its container moves. */
  List<String> identity() {
    return List.of(list, owner, text);
  }

  /** Such as {@code spec.containers[0].image}. */
  String path() {
    return String.join(".", kind.podSpecPath()) + "." + list + "[" + index + "].image";
  }

  /** The operation of a JSON patch that adds a digest to the name as it is written. */
  Value pin(String digest) {
    boolean tagged = text.lastIndexOf(':') > text.lastIndexOf('/');
    String field = list.equals(VOLUMES) ? "image/reference" : "image";
    return MapValue.builder()
        .put("op", "replace")
        .put(
            "path",
            "/%s/%s/%s/%s".formatted(String.join("/", kind.podSpecPath()), list, index, field))
        .put("value", text + (tagged ? "@" : ":latest@") + digest)
        .build();
  }

  Finding finding(
      Finding.Action action, String summary, String details, boolean error, Location check) {
    Violation violation = new Violation(summary + ": " + text + details, error);
    String message = summary + ": " + path() + ": " + text + details;
    return new Finding(action, Status.FORBIDDEN, violation, message, message, check);
  }
}
