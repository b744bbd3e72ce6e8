package dev.fleetgate.gateway;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String POLICIES = "dev.fleetgate.policies";
  private static final String DIALECTS = POLICIES + ".dialect";
  private static final String LANGUAGES = POLICIES + ".language";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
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
  void theEngineAndTheGatewayKnowNoDialectOrLanguage() {
    forbid(POLICIES + ".engine..", DIALECTS + "..", LANGUAGES + "..");
    forbid("dev.fleetgate.gateway..", DIALECTS + "..", LANGUAGES + "..");
  }

  /** That the engine skips the level of languages is a rule of its own. */
  @Test
  void thePoliciesPackagesImportOneWay() {
    importOneWay(
        POLICIES,
        "export simulation",
        "load",
        "dialect engine",
        "language",
        "spi",
        "model",
        "support");
  }

  @Test
  void noDialectUsesAnother() {
    slices()
        .matching(DIALECTS + ".(*)..")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(alwaysTrue(), resideInAPackage(DIALECTS + ".shared.."))
        .check(PRODUCT);
  }

  @Test
  void noLanguageUsesAnother() {
    slices().matching(LANGUAGES + ".(*)..").should().notDependOnEachOther().check(PRODUCT);
  }

  @Test
  void aLanguageIsUsedOnlyThroughItsPublicFace() {
    noClasses()
        .that()
        .resideOutsideOfPackage(LANGUAGES + "..")
        .should()
        .dependOnClassesThat(
            resideInAPackage(LANGUAGES + ".*.*..")
                .and(not(belongTo(annotatedWith(LANGUAGES + ".Exported")))))
        .check(PRODUCT);
  }

  @Test
  void regoKnowsNothingOfKubernetes() {
    forbid("dev.fleetgate.policies.language.rego..", "..policies.model.kubernetes..");
  }

  /** Each line may import only from the lines below it. */
  @Test
  void theGatewaysPackagesImportOneWay() {
    importOneWay(
        "dev.fleetgate.gateway",
        "cli",
        "server",
        "admin",
        "history rollout",
        "registration",
        "webhook audit externaldata",
        "fleet",
        "decisions security database",
        "telemetry",
        "evaluation",
        "policyset image",
        "facts git",
        "config",
        "support");
  }

  /** Packages on one level do not know each other, and each class must be on some level. */
  private static void importOneWay(String root, String... levels) {
    LayeredArchitecture layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    List<String> above = new ArrayList<>();
    for (String level : levels) {
      for (String name : level.split(" ")) {
        layers.layer(name).definedBy(root + "." + name + "..");
        if (above.isEmpty()) {
          layers.whereLayer(name).mayNotBeAccessedByAnyLayer();
        } else {
          layers.whereLayer(name).mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
        }
      }
      above.addAll(List.of(level.split(" ")));
    }
    layers
        .ensureAllClassesAreContainedInArchitectureIgnoring(simpleName("package-info"))
        .check(PRODUCT.that(resideInAPackage(root + "..")));
  }

  @Test
  void noTwoClassesHaveOneName() {
    assertThat(PRODUCT.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.fleetgate.(**)").should().beFreeOfCycles().check(PRODUCT);
  }
}
