package dev.fleetgate.registry.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ControlPlaneIT {
  private final ControlPlane controlPlane = ControlPlane.shared("one");

  @Test
  void aRestrictedUserHasJustItsRulesThroughEachFault() throws Exception {
    User user = controlPlane.user("testbed", Rule.allow("", "namespaces", "get"));
    try (Proxy proxy = new Proxy(controlPlane)) {
      assertThat(status(proxy, user, "/api/v1/namespaces/default")).isEqualTo(200);
      assertThat(status(proxy, user, "/api/v1/namespaces")).isEqualTo(403);
      proxy.answerNotFound();
      assertThat(status(proxy, user, "/api/v1/namespaces/default")).isEqualTo(404);
      proxy.blackHole();
      assertThatThrownBy(() -> status(proxy, user, "/api/v1/namespaces/default"))
          .isInstanceOf(HttpTimeoutException.class);
      proxy.heal();
      controlPlane.user("testbed", Rule.allow("", "namespaces", "list"));
      assertThat(status(proxy, user, "/api/v1/namespaces")).isEqualTo(200);
      assertThat(proxy.requests()).hasSize(5);
    }
  }

  @Test
  void postsFlowStyleYaml() {
    assertThat(controlPlane.post("/api/v1/namespaces", "{metadata: {name: flow}}").status())
        .isEqualTo(201);
  }

  private static int status(Proxy proxy, User user, String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(proxy.url().resolve(path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Authorization", "Bearer " + user.token())
            .timeout(Duration.ofSeconds(2))
            .build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.discarding()).statusCode();
  }
}
