package dev.fleetgate.gateway.kyverno;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Classic policies for Pods, their exceptions, and workloads, each as a YAML document. */
final class RandomClassicPolicies {
  private static final String CONTAINERS = "list: request.object.spec.containers";

  private final Random random;

  RandomClassicPolicies(long seed) {
    this.random = new Random(seed);
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Empty most of the time. */
  private String seldom(String... choices) {
    return random.nextInt(4) == 0 ? oneOf(choices) : "";
  }

  String policy(String name) {
    String controllers = seldom("none", "Deployment", "CronJob", "Job,CronJob", "StatefulSet,Job");
    String annotation =
        controllers.isEmpty()
            ? ""
            : "pod-policies.kyverno.io/autogen-controllers: '" + controllers + "'";
    String rules =
        IntStream.rangeClosed(0, random.nextInt(3))
            .mapToObj(i -> rule("r" + i))
            .collect(Collectors.joining(", "));
    return """
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: %s, annotations: {%s}}
        spec: {%s validationFailureAction: Enforce, rules: [%s]}
        """
        .formatted(name, annotation, seldom("applyRules: One,"), rules);
  }

  private String rule(String name) {
    String match =
        random.nextBoolean()
            ? "{any: [{resources: {kinds: [Pod]}}]}"
            : oneOf(
                "{resources: {kinds: [Pod]}}",
                "{any: [{resources: {kinds: [v1/Pod], namespaces: [a]}}]}",
                "{any: [{resources: {kinds: [Pod], namespaces: [a]}}, {resources: {kinds: [Deployment]}}]}",
                "{any: [{resources: {kinds: [Pod], namespaces: [b]}}, {resources: {kinds: [Service]}}]}",
                "{all: [{resources: {kinds: [Pod]}}, {resources: {kinds: [Pod], namespaces: [b]}}]}",
                "{any: [{resources: {kinds: [Pod, Job]}}]}",
                "{any: [{resources: {kinds: [Deployment]}}]}");
    // Kyverno refuses an exclude that repeats a filter, or that has another form than the match.
    String exclude =
        match.startsWith("{resources") || match.contains("[Pod], namespaces: [a]")
            ? ""
            : seldom(
                "exclude: {any: [{resources: {namespaces: [b]}}]},",
                "exclude: {any: [{resources: {kinds: [Pod], namespaces: [a]}}]},",
                "exclude: {any: [{resources: {kinds: [Job], namespaces: [a]}}]},",
                "exclude: {any: [{resources: {names: ['*1']}}]},");
    String preconditions =
        seldom(
            "preconditions: {all: [%s]},"
                .formatted(condition("request.object.metadata.labels.app || `0`", "Equals", "x")));
    String message =
        oneOf("", "message: Refused.,", "message: 'app {{ request.object.metadata.labels.app }}',");
    return "{name: %s, match: %s, %s %s validate: {%s %s}}"
        .formatted(name, match, exclude, preconditions, message, body());
  }

  private String body() {
    return oneOf(
        "pattern: {spec: {=(hostPID): false}}",
        "pattern: {metadata: {labels: {app: x}}}",
        "pattern: {spec: {containers: [{(name): c1, image: 'a:*'}]}}",
        "anyPattern: [{spec: {hostPID: true}}, {spec: {containers: [{image: 'a:*'}]}}]",
        "anyPattern: [{spec: {(hostPID): true, containers: [{tty: true}]}}]",
        "deny: {}",
        deny("request.object.spec.hostPID", "true"),
        deny("length(request.object.spec.containers || `[]`)", "2"),
        "foreach: [%s]".formatted(loop()),
        "foreach: [%s, %s]".formatted(loop(), loop()),
        "cel: {expressions: [{expression: '!has(object.spec.hostPID)', message: shared}]}");
  }

  private String loop() {
    String preconditions =
        seldom("preconditions: {all: [%s]},".formatted(condition("element.name", "Equals", "c1")));
    String body =
        oneOf(
            "pattern: {image: 'a:*'}",
            "pattern: {(tty): true, image: 'b:*'}",
            "anyPattern: [{tty: true}, {image: 'b:*'}]",
            "elementScope: false, pattern: {metadata: {namespace: a}}",
            deny("element.tty", "true"),
            "foreach: [{list: element.args, %s}]".formatted(deny("element", "bad")),
            "foreach: [{list: element.args, pattern: {image: 'a:*'}}]",
            "foreach: [{list: element.args, elementScope: true, deny: {}}]");
    return "{%s, %s %s}".formatted(CONTAINERS, preconditions, body);
  }

  private static String deny(String key, String value) {
    return "deny: {conditions: {any: [%s]}}".formatted(condition(key, "Equals", value));
  }

  private static String condition(String key, String operator, String value) {
    return "{key: '{{ %s }}', operator: %s, value: %s}".formatted(key, operator, value);
  }

  String exception(String policy) {
    return """
        apiVersion: kyverno.io/v2
        kind: PolicyException
        metadata: {name: %s, namespace: a}
        spec:
          exceptions: [{policyName: %s, ruleNames: ['%s']}]
          match: {any: [{resources: {%s}}]}
          %s
        """
        .formatted(
            policy,
            policy,
            oneOf("r0", "*r0", "autogen-r?", "*"),
            oneOf("kinds: [Pod, Deployment]", "namespaces: [a]", "names: ['*2']"),
            seldom(
                "conditions: {any: [%s]}"
                    .formatted(condition("request.object.metadata.labels.app", "Equals", "x"))));
  }

  String workload(int index) {
    List<String> containers = new ArrayList<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      containers.add(
          "{name: c%d, %s %s image: '%s'}"
              .formatted(
                  i,
                  oneOf("", "tty: true,", "tty: false,"),
                  oneOf("", "args: [good],", "args: [good, bad],"),
                  oneOf("a:1", "b:1")));
    }
    String spec = "{%s containers: %s}".formatted(oneOf("", "hostPID: true,"), containers);
    String template = "{template: {metadata: {%s}, spec: %s}}".formatted(labels(), spec);
    List<String> shape =
        List.of(
                List.of("v1", "Pod", spec),
                List.of("apps/v1", "Deployment", template),
                List.of("batch/v1", "Job", template),
                List.of("batch/v1", "CronJob", "{jobTemplate: {spec: " + template + "}}"),
                List.of("v1", "Pod", spec),
                List.of("v1", "Service", "{type: ClusterIP}"))
            .get(index % 6);
    return "apiVersion: %s\nkind: %s\nmetadata: {name: o%d, namespace: %s, %s}\nspec: %s\n"
        .formatted(shape.get(0), shape.get(1), index, oneOf("a", "b"), labels(), shape.get(2));
  }

  private String labels() {
    return oneOf("labels: {app: x}", "labels: {app: z}", "labels: {other: x}");
  }
}
