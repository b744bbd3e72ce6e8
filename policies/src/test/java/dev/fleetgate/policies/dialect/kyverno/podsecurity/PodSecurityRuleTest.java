package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.support.budget.Steps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSecurityRuleTest {
  private static final String TWO_HOST_PATHS =
      "{kind: Pod, spec: {volumes: [{hostPath: {path: /b}}, {hostPath: {path: /a}}]}}";
  private static final String ONLY_A =
      "{controlName: HostPath Volumes, restrictedField: 'spec.volumes[*].hostPath', values: [/a]}";

  private final Problems problems = new Problems();

  private PodSecurityResult evaluate(String rule, String object, String excepted) {
    PodSecurityResult result =
        PodSecurityRule.read(Yaml.field(rule, problems))
            .evaluate(
                "r",
                Yaml.value(object),
                PodSecurityExclusion.readAll(Yaml.field(excepted, problems)),
                Steps.unlimited());
    assertThat(problems.all()).isEmpty();
    return result;
  }

  @Test
  void namesEachFieldWhereTheControllerHasIt() {
    String job =
        """
        kind: CronJob
        spec: {jobTemplate: {spec: {template: {spec: {
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
          containers: [{securityContext: {capabilities: {add: [KILL, CHOWN]}}}]}}}}}
        """;
    String context = "spec.jobTemplate.spec.template.spec.containers[0].securityContext.";
    assertThat(evaluate("{level: restricted, version: v1.30}", job, "[]").message())
        .isEqualTo(
            "Validation rule 'r' failed. It violates PodSecurity \"restricted:v1.30\": "
                + "(Forbidden reason: allowPrivilegeEscalation != false, field error list: ["
                + (context + "allowPrivilegeEscalation is forbidden, forbidden values found: nil])")
                + "(Forbidden reason: unrestricted capabilities, field error list: ["
                + (context + "capabilities.drop: Required value, ")
                + (context
                    + "capabilities.add is forbidden, forbidden values found: [CHOWN KILL]])"));
  }

  @Test
  void twoExclusionsOfOneValueExcuseNoOther() {
    assertThat(
            evaluate(
                    "{level: baseline, exclude: [" + ONLY_A + "]}",
                    TWO_HOST_PATHS,
                    "[" + ONLY_A + "]")
                .message())
        .endsWith("[spec.volumes[0].hostPath is forbidden, forbidden values found: /b])");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          {level: baseline, version: v1.31} ; {kind: Pod, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}}} ; [] ; FAIL
          {level: baseline, version: v1.32} ; {kind: Pod, spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}}} ; [] ; PASS
          {level: baseline} ; {kind: Pod, spec: {hostPID: true}} ; [{controlName: Host Namespaces}] ; EXCEPTED
          {level: baseline} ; {kind: Pod, spec: {hostPID: true}} ; [{controlName: Sysctls}] ; FAIL
          {level: baseline} ; {kind: Service} ; [] ; ERROR
          """)
  void endsAsKyvernoDoes(
      String rule, String object, String excepted, PodSecurityResult.Outcome expected) {
    assertThat(evaluate(rule, object, excepted).outcome()).isEqualTo(expected);
  }

  @Test
  void reportsMistakesAtLoad() {
    PodSecurityRule.read(
        Yaml.field(
            """
            level: baseline
            version: v1.18
            exclude:
            - {controlName: Capabilities}
            - {controlName: Sysctls, images: ['*']}
            - {controlName: Volume Types}
            - {controlName: Seccomp, values: [Unconfined]}
            - {controlName: Seccomp, zzz: [nginx]}
            """,
            problems));
    assertThat(problems.errors())
        .extracting(Problem::message)
        .containsExactly(
            "version: must be latest, or a version from v1.19 on, such as v1.32",
            "exclude[0].images: is required, because Capabilities is about containers",
            "exclude[1].images: is not allowed, because Sysctls is about the Pod",
            "exclude[2].controlName: is not a control of the level baseline",
            "exclude[3].restrictedField: is required with values",
            "exclude[4].zzz: unknown key");
  }
}
