package dev.fleetgate.registry.testbed;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An API server's answer, with its Warning headers as they were sent. */
public record Response(int status, String body, List<String> warnings) {
  public boolean succeeded() {
    return status / 100 == 2;
  }

  /** Gives this response, or fails the test if it is not a success. */
  public Response orFail() {
    if (!succeeded()) {
      throw new AssertionError("HTTP " + status + ": " + body);
    }
    return this;
  }

  public JsonNode json() {
    return JsonMapper.shared().readTree(body);
  }
}
