package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.fleetgate.policies.language.rego.HostFunctions;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.GoMembers;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rego's {@code external_data}, for one evaluation. */
public record ExternalDataFunction(Providers providers, Evaluation evaluation)
    implements HostFunctions {
  public static final String NAME = "external_data";

  /** The member of its argument that names the provider. */
  public static final String PROVIDER = "provider";

  private static final int STEPS_PER_ITEM = 10;

  /** Undefined for an argument that Gatekeeper cannot decode. */
  @Override
  public @Nullable Value call(String function, Value argument) {
    Value name = GoMembers.of(argument, PROVIDER);
    Value list = GoMembers.of(argument, "keys");
    if (!(argument instanceof MapValue || argument.isNull())
        || !isText(name)
        || !(list instanceof ListValue || list.isNull())
        || !list.items().stream().allMatch(ExternalDataFunction::isText)) {
      return null;
    }
    List<String> keys = list.items().stream().map(Value::text).toList();
    if (keys.isEmpty()) {
      return response(List.of(), 0);
    }
    evaluation.steps().take((long) STEPS_PER_ITEM * keys.size());
    ProviderAnswer answer =
        providers.validate(name.text(), keys.stream().distinct().toList(), evaluation);
    return response(inOrder(answer, keys), 200);
  }

  private static boolean isText(Value value) {
    return value instanceof StringValue || value.isNull();
  }

  /** A key that is given twice is answered twice, since templates count the responses. */
  private List<ProviderAnswer.Item> inOrder(ProviderAnswer answer, List<String> keys) {
    evaluation.steps().take((long) STEPS_PER_ITEM * answer.items().size());
    ListMultimap<String, ProviderAnswer.Item> byKey =
        Multimaps.index(answer.items(), ProviderAnswer.Item::key);
    List<ProviderAnswer.Item> items = new ArrayList<>();
    for (String key : keys) {
      evaluation.steps().take((long) STEPS_PER_ITEM * byKey.get(key).size());
      items.addAll(byKey.get(key));
    }
    Set<String> asked = new HashSet<>(keys);
    answer.items().stream().filter(item -> !asked.contains(item.key())).forEach(items::add);
    return items;
  }

  private static Value response(List<ProviderAnswer.Item> items, int status) {
    List<Value> responses = new ArrayList<>();
    List<Value> errors = new ArrayList<>();
    for (ProviderAnswer.Item item : items) {
      Value key = new StringValue(item.key());
      if (item.error().isEmpty()) {
        responses.add(ListValue.of(key, item.value()));
      } else {
        errors.add(ListValue.of(key, new StringValue(item.error())));
      }
    }
    return MapValue.builder()
        .put("errors", ListValue.copyOf(errors))
        .put("responses", ListValue.copyOf(responses))
        .put("status_code", status)
        .put("system_error", "")
        .build();
  }
}
