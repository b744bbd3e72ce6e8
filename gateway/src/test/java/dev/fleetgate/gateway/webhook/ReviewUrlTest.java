package dev.fleetgate.gateway.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.value.EnumNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReviewUrlTest {
  @Test
  void readsTheUrlsThatAnApiServerCalls() {
    assertThat(ReviewUrl.ofPlain("/clusters/eu-1.prod/validate?timeout=3s"))
        .isEqualTo(new ReviewUrl("eu-1.prod", null, Phase.VALIDATE, "3s"));
    assertThat(ReviewUrl.ofPlain("/clusters/a/S3cr_et/mutate"))
        .isEqualTo(new ReviewUrl("a", "S3cr_et", Phase.MUTATE, null))
        .hasToString("the URL of a");
  }

  @Test
  void takesOnlyWhatDecodingAndNormalizingWouldLeaveAsItIs() {
    List<String> segments = List.of("", "/", "/a", "/.", "/..", "/%61", "/a+b", "/mutate", "/a;b");
    List<String> queries =
        List.of("", "?", "?timeout=", "?timeout=3s", "?timeout=3%73", "?timeout=1s&x=2", "#x");
    int taken = 0;
    for (List<String> parts :
        Lists.cartesianProduct(segments, segments, segments, segments, queries)) {
      String uri = "/clusters" + String.join("", parts);
      ReviewUrl url = ReviewUrl.ofPlain(uri);
      if (url != null) {
        taken++;
        String secret = url.secret() == null ? "" : "/" + url.secret();
        assertThat(URI.create(uri).normalize().getPath())
            .isEqualTo("/clusters/" + url.cluster() + secret + "/" + EnumNames.of(url.phase()));
        assertThat(new QueryStringDecoder(uri).parameters().get("timeout"))
            .isEqualTo(url.timeout() == null ? null : List.of(url.timeout()));
      }
    }
    assertThat(taken).isGreaterThan(20);
  }
}
