package dev.fleetgate.benchmark;

import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The Rego of twenty templates from a checkout of the Gatekeeper library, and its verdicts. */
record GatekeeperLibrary(List<RegoTemplate> templates, List<Review> reviews) {
  static GatekeeperLibrary read(Path checkout) throws IOException {
    List<RegoTemplate> templates = new ArrayList<>();
    Map<String, String> denials = new HashMap<>();
    for (Value entry : Rules.document("library.yaml").items()) {
      Path file = checkout.resolve("library/" + entry.at("folder").text() + "/template.yaml");
      templates.add(template(file, entry.at("parameters")));
      if (entry.at("denies") instanceof MapValue denies) {
        denies.forEach((rule, text) -> denials.put(Fault.denialOf(rule), text.text()));
      }
    }
    return new GatekeeperLibrary(
        templates,
        Pods.USUAL.stream()
            .map(review -> new Review(review.uid(), review.body(), denials.get(review.denial())))
            .toList());
  }

  /** Many templates also have CEL, which the gateway would prefer and OPA cannot run. */
  private static RegoTemplate template(Path file, Value parameters) throws IOException {
    SourceFile source = new SourceFile(file.toString(), Files.readAllBytes(file));
    Value spec = Documents.read(source, new Problems()).get(0).value().at("spec");
    Value target = spec.at("targets").items().get(0);
    Value code =
        target.at("code").items().stream()
            .filter(each -> each.at("engine").text().equals("Rego"))
            .map(each -> each.at("source"))
            .findFirst()
            .orElse(target);
    return new RegoTemplate(
        spec.at("crd").at("spec").at("names").at("kind").text(),
        code.at("rego").text(),
        code.at("libs").items().stream().map(Value::text).toList(),
        parameters);
  }

  String policies() {
    return templates.stream()
        .map(each -> each.template() + each.constraint("pods", "", "Pod"))
        .collect(Collectors.joining());
  }

  void measure(Bench bench, Report report) throws IOException {
    try (Subject gateway = new Subject(bench.gateway(1, policies()).server(), reviews).warm();
        Subject opa = new Subject(bench.opa(templates), reviews).warm()) {
      List<Subject.Cost> costs = Subject.costs(gateway, opa);
      double times = costs.get(1).times(costs.get(0));
      report.target(
          "Reviews per CPU-second, 20 templates of the Gatekeeper library",
          "30 times OPA's",
          times >= 30,
          "%.1f times: %.0f µs a review, against %,.0f",
          times,
          costs.get(0).cpu(),
          costs.get(1).cpu());
    }
  }
}
