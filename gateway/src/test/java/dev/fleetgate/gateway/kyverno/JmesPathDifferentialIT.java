package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.dialect.kyverno.variable.RequestRoles;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares JMESPath and variables with Kyverno's CLI: each template is a rule's condition, which
 * shows an error, and its message, which shows the value. {@code -Dkyverno.seed} and {@code
 * -Dkyverno.rounds} widen the search.
 */
class JmesPathDifferentialIT {
  private static final String ERROR = "an error";

  @Test
  void expressionsAndTemplatesAgree(@TempDir Path folder) throws Exception {
    ExpressionSamples samples =
        new ExpressionSamples(new Random(Long.getLong("kyverno.seed", 1)), pems());
    Map<String, String> differences = new TreeMap<>();
    int values = 0;
    int errors = 0;
    for (int round = Integer.getInteger("kyverno.rounds", 1); round > 0; round--) {
      List<String> templates = templates(samples);
      List<VariableTemplate> compiled = templates.stream().map(VariableTemplate::compile).toList();
      List<Value> objects = IntStream.range(0, 20).<Value>mapToObj(samples::object).toList();
      List<Value> rules = templates.stream().map(JmesPathDifferentialIT::rule).toList();
      for (RuleOracle.Answer answer : new RuleOracle(folder).ask(rules, objects)) {
        String expected = answer.result().equals("error") ? ERROR : answer.message();
        String actual = substitute(compiled.get(answer.rule()), answer.object());
        errors += expected.equals(ERROR) ? 1 : 0;
        values += expected.equals(ERROR) ? 0 : 1;
        if (!actual.equals(expected)) {
          differences.putIfAbsent(
              templates.get(answer.rule()),
              "%nKyverno: %s%nFleetgate: %s%nspec: %s%n"
                  .formatted(answer.message(), actual, Json.text(answer.object().at("spec"))));
        }
      }
    }
    assertThat(differences).isEmpty();
    assertThat(values).isGreaterThan(errors);
    assertThat(errors).isPositive();
  }

  private static List<String> templates(ExpressionSamples samples) {
    List<String> templates = new ArrayList<>(ExpressionSamples.TEMPLATES);
    ExpressionSamples.CALLS.forEach(call -> templates.add("{{ [" + call + "] }}"));
    for (int i = 0; i < 70; i++) {
      String expression = samples.expression("#", 1 + i % 3, true);
      // Kyverno refuses a variable that names neither the request nor a function.
      templates.add("{{ " + (expression.contains("#") ? "" : "#q && ") + expression + " }}");
    }
    return templates.stream()
        .map(text -> "=" + text.replace("#", "request.object.spec.") + "=")
        .toList();
  }

  private static Value rule(String template) {
    return Json.parse(
        """
        {"message": %1$s,
         "deny": {"conditions": {"all": [{"key": %1$s, "operator": "NotEquals", "value": "x"}]}}}"""
            .formatted(Json.text(new StringValue(template))));
  }

  private static String substitute(VariableTemplate template, Value object) {
    try {
      FactlessEvaluation evaluation = new FactlessEvaluation((MapValue) object);
      return template
          .substitute(RuleVariables.of(evaluation, RequestRoles.NONE, ImageDefaults.STANDARD))
          .text();
    } catch (VariableException failure) {
      return ERROR;
    }
  }

  /** A certificate and a request for one. */
  private static List<String> pems() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(1024);
    KeyPair keys = generator.generateKeyPair();
    X500Principal name = new X500Principal("CN=web, O=Example");
    ContentSigner signer = new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate());
    List<String> pems = new ArrayList<>();
    for (Object signed :
        List.of(
            new JcaX509v3CertificateBuilder(
                    name,
                    BigInteger.TEN.pow(30),
                    new Date(0),
                    new Date(1L << 41),
                    name,
                    keys.getPublic())
                .build(signer),
            new JcaPKCS10CertificationRequestBuilder(name, keys.getPublic()).build(signer))) {
      StringWriter text = new StringWriter();
      try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
        writer.writeObject(signed);
      }
      pems.add(text.toString());
    }
    return pems;
  }
}
