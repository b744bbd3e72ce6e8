package dev.fleetgate.gateway.image.oci;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ChallengeTest {
  @Test
  void prefersBearerAmongSeveral() {
    List<String> headers =
        List.of(
            "Negotiate, Basic realm=\"a\"",
            "BEARER Realm=https://r.test/t , scope=\"r:a:pull,push\"");
    assertThat(Challenge.best(headers))
        .contains(
            new Challenge("bearer", Map.of("realm", "https://r.test/t", "scope", "r:a:pull,push")));
    assertThat(Challenge.best(List.of("Negotiate", "realm=x"))).isEmpty();
  }

  @Test
  void anyQuotedValueIsReadBack() {
    Random random = new Random(2);
    List<String> pieces = List.of("\"", "\\", ",", " ", "=", "Basic", "realm", "a");
    for (int i = 0; i < 500; i++) {
      String value =
          random
              .ints(random.nextInt(8), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      String quoted = value.replace("\\", "\\\\").replace("\"", "\\\"");
      assertThat(Challenge.best(List.of("Bearer service=\"" + quoted + "\",realm=\"r\"")))
          .contains(new Challenge("bearer", Map.of("service", value, "realm", "r")));
    }
  }
}
