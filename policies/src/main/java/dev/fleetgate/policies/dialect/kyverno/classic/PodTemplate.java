package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.NullValue;
import java.util.List;

/** Where a controller holds the template of its Pods, and how a Pod's rule is rewritten for it. */
enum PodTemplate {
  OF_CONTROLLER("autogen-", "spec.template"),
  OF_CRON_JOB("autogen-cronjob-", "spec.jobTemplate.spec.template");

  private final String prefix;
  private final String path;

  PodTemplate(String prefix, String path) {
    this.prefix = prefix;
    this.path = path;
  }

  String nameFor(String rule) {
    return prefix + rule;
  }

  /** The rule's body and variables, rewritten. Its name and its match stay as they are. */
  Field rewrite(Field rule) {
    Field validate = rule.get("validate");
    Field nested = rule;
    if (validate.present()) {
      nested = rule.with("validate", nestPatterns(validate));
    } else if (rule.get("mutate").present()) {
      nested = rule.with("mutate", nestPatches(rule.get("mutate")));
    }
    String request = validate.get("cel").present() ? "" : "request.";
    return nested.mapText(text -> redirect(text, request));
  }

  /** As plain text, so in messages too. */
  private String redirect(String text, String request) {
    String redirected = text;
    for (String part : List.of(".spec", ".metadata")) {
      for (String object : List.of(request + "object", request + "oldObject")) {
        redirected = redirected.replace(object + part, object + "." + path + part);
      }
    }
    return redirected;
  }

  private Field nestPatterns(Field validate) {
    Field any = validate.get("anyPattern");
    if (any.present()) {
      return validate.with(
          "anyPattern", any.withItems(any.list().stream().map(this::nest).toList()));
    }
    Field pattern = validate.get("pattern");
    return pattern.present() ? validate.with("pattern", nest(pattern)) : validate;
  }

  /** Kyverno does not carry a loop's {@code order} over. */
  private Field nestPatches(Field holder) {
    Field patch = holder.get("patchStrategicMerge");
    Field loops = holder.get("foreach");
    Field unordered = holder.has("order") ? holder.with("order", NullValue.NULL) : holder;
    if (patch.present()) {
      return unordered.with("patchStrategicMerge", nest(patch));
    }
    return unordered.with(
        "foreach", loops.withItems(loops.list().stream().map(this::nestPatches).toList()));
  }

  private Field nest(Field pod) {
    return pod.nestedIn(Splitter.on('.').splitToList(path));
  }
}
