package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a string with what a provider makes of it.
 *
 * @param fallback the value for {@link OnFailure#USE_DEFAULT}
 * @param location where the provider is named
 */
record ExternalAssignment(
    String provider, DataSource dataSource, OnFailure onFailure, String fallback, Location location)
    implements EditAction {
  enum DataSource {
    VALUE_AT_LOCATION,
    USERNAME
  }

  enum OnFailure {
    FAIL,
    IGNORE,
    USE_DEFAULT
  }

  static ExternalAssignment read(Field field) {
    field.keys("provider", "dataSource", "failurePolicy", "default");
    OnFailure onFailure = field.get("failurePolicy").choice(CaseFormat.UPPER_CAMEL, OnFailure.FAIL);
    String fallback = field.get("default").string();
    if (onFailure == OnFailure.USE_DEFAULT && fallback.isEmpty()) {
      field.get("default").error("is required with failurePolicy: UseDefault");
    }
    return new ExternalAssignment(
        field.get("provider").requiredString(),
        field.get("dataSource").choice(CaseFormat.UPPER_CAMEL, DataSource.VALUE_AT_LOCATION),
        onFailure,
        fallback,
        field.get("provider").location());
  }

  /** As in Gatekeeper, a value that is there is the key, whatever the data source is. */
  String keyOf(@Nullable Value current, String username) throws EditException {
    if (current == null) {
      return dataSource == DataSource.USERNAME ? username : "";
    }
    if (current instanceof StringValue text) {
      return text.value();
    }
    throw EditException.notKey(current);
  }

  /** The value to write for each of these keys, from one call. */
  Map<String, String> resolve(List<String> keys, Providers providers, Evaluation evaluation)
      throws EditException {
    ProviderQuery.Use use =
        onFailure == OnFailure.FAIL
            ? ProviderQuery.Use.MUTATION
            : ProviderQuery.Use.OPTIONAL_MUTATION;
    ProviderAnswer answer = providers.mutate(provider, keys, use, evaluation);
    evaluation.steps().take(10L * (keys.size() + answer.items().size()));
    Map<String, ProviderAnswer.Item> items = new HashMap<>();
    answer.items().forEach(item -> items.put(item.key(), item));
    Map<String, String> values = new HashMap<>();
    for (String key : keys) {
      try {
        values.put(key, valueOf(items.get(key), answer.idempotent()));
      } catch (EditException failure) {
        if (onFailure == OnFailure.FAIL) {
          throw failure;
        }
        evaluation.tracer().ignored(location);
        values.put(key, onFailure == OnFailure.IGNORE ? key : fallback);
      }
    }
    return values;
  }

  private String valueOf(ProviderAnswer.@Nullable Item item, boolean idempotent)
      throws EditException {
    if (!idempotent) {
      throw EditException.ofProvider(provider, "does not declare its response idempotent");
    } else if (item == null) {
      throw EditException.ofProvider(provider, "left a key out of its response");
    } else if (!item.error().isEmpty()) {
      throw EditException.ofProvider(provider, "reports: " + item.error());
    } else if (!(item.value() instanceof StringValue)) {
      throw EditException.ofProvider(provider, "gave a value that is not a string");
    }
    return item.value().text();
  }

  @Override
  public String shape() {
    return "a string";
  }
}
