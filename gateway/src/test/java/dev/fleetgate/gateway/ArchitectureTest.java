package dev.fleetgate.gateway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/testbed/"))
          .importPackages("dev.fleetgate");

  private static void forbid(String user, String... used) {
    noClasses()
        .that()
        .resideInAPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(used)
        .check(PRODUCT);
  }

  @Test
  void policiesKnowNoClusterNetworkOrFile() {
    forbid(
        "dev.fleetgate.policies..",
        "dev.fleetgate.registry..",
        "dev.fleetgate.gateway..",
        "io.vertx..",
        "io.netty..",
        "io.fabric8..",
        "java.nio.file..",
        "java.nio.channels..",
        "java.net.http..");
    noClasses()
        .that()
        .resideInAPackage("dev.fleetgate.policies..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.lang\\.Thread|java\\.net\\.(.*Socket|URL.*Connection)|java\\.util\\.concurrent\\..*(Executor|Future|Pool).*")
        .check(PRODUCT);
  }

  @Test
  void theRegistryKnowsNoPolicy() {
    forbid(
        "dev.fleetgate.registry..",
        "dev.fleetgate.policies..",
        "dev.fleetgate.gateway..",
        "dev.cel..");
  }

  @Test
  void theGatewayReachesClustersOnlyThroughTheRegistry() {
    forbid("dev.fleetgate.gateway..", "io.fabric8..");
  }

  @Test
  void theEngineAndTheGatewayKnowNoDialect() {
    for (String user : List.of("dev.fleetgate.policies.engine..", "dev.fleetgate.gateway..")) {
      forbid(
          user,
          "dev.fleetgate.policies.vap..",
          "dev.fleetgate.policies.cel..",
          "dev.fleetgate.policies.gatekeeper..",
          "dev.fleetgate.policies.rego..",
          "dev.fleetgate.policies.krail..");
    }
  }

  @Test
  void regoKnowsNothingOfKubernetes() {
    forbid(
        "dev.fleetgate.policies.rego..",
        "..policies.kubernetes..",
        "..policies.gatekeeper..",
        "..policies.fact..",
        "..policies.cel..");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.fleetgate.(*).(*)..").should().beFreeOfCycles().check(PRODUCT);
  }
}
