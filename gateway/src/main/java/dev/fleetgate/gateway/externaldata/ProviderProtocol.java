package dev.fleetgate.gateway.externaldata;

import com.google.common.base.CharMatcher;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.GoMembers;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import java.util.List;
import tools.jackson.core.JacksonException;

/** The messages between Gatekeeper and a provider. A bad answer throws a {@link RemoteFailure}. */
final class ProviderProtocol {
  private static final int MAX_ERROR_LENGTH = 500;

  private ProviderProtocol() {}

  static byte[] request(List<String> keys) {
    return Json.bytes(
        MapValue.builder()
            .put("apiVersion", "externaldata.gatekeeper.sh/v1beta1")
            .put("kind", "ProviderRequest")
            .put("request", MapValue.builder().put("keys", ListValue.ofStrings(keys)).build())
            .build());
  }

  /** Only a success counts, though Gatekeeper reads the body whatever the status is. */
  static ProviderAnswer answerOf(int status, byte[] body) {
    boolean success = status / 100 == 2;
    String failure = "it answered " + status;
    Value document;
    try {
      document = Json.parse(body);
    } catch (JacksonException notJson) {
      throw success ? malformed("it is not JSON") : new RemoteFailure(Reason.UNREACHABLE, failure);
    }
    if (!success) {
      String error = systemError(GoMembers.of(document, "response"));
      throw new RemoteFailure(
          Reason.UNREACHABLE, error.isEmpty() ? failure : failure + ": " + error);
    }
    return answerOf(document);
  }

  static ProviderAnswer answerOf(Value document) {
    Value response = GoMembers.of(document, "response");
    if (!(response instanceof MapValue)) {
      throw malformed("it has no response");
    }
    require(response, "systemError", StringValue.class);
    String error = systemError(response);
    if (!error.isEmpty()) {
      throw new RemoteFailure(Reason.UNREACHABLE, "it reports a system error: " + error);
    }
    return new ProviderAnswer(
        require(response, "idempotent", BoolValue.class) == BoolValue.TRUE,
        require(response, "items", ListValue.class).items().stream()
            .map(ProviderProtocol::item)
            .toList());
  }

  private static ProviderAnswer.Item item(Value item) {
    if (!(item instanceof MapValue)) {
      throw malformed("an item is not an object");
    }
    return new ProviderAnswer.Item(
        require(item, "key", StringValue.class).text(),
        GoMembers.of(item, "value"),
        require(item, "error", StringValue.class).text());
  }

  /** On one line, since it goes into a denial and the log. */
  private static String systemError(Value response) {
    String text = GoMembers.of(response, "systemError").text().strip();
    return CharMatcher.javaIsoControl().collapseFrom(Texts.cut(text, MAX_ERROR_LENGTH), ' ');
  }

  private static Value require(Value object, String name, Class<? extends Value> type) {
    Value value = GoMembers.of(object, name);
    if (!value.isNull() && !type.isInstance(value)) {
      throw malformed(name + " has the wrong type");
    }
    return value;
  }

  private static RemoteFailure malformed(String why) {
    return new RemoteFailure(Reason.CORRUPT, "it sent no ProviderResponse: " + why);
  }
}
