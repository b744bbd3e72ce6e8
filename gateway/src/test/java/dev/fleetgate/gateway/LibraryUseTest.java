package dev.fleetgate.gateway;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.support.WebClients;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Each job is done through one library, and in one place. */
class LibraryUseTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(
              location -> !location.contains("/testbed/") && !location.contains("/test-classes/"))
          .importPackages(
              "dev.fleetgate.gateway", "dev.fleetgate.registry", "dev.fleetgate.policies");

  @Test
  void onlyThreadsMakesThreadsAndPools() {
    inTheGatewayOnly(
        Threads.class,
        "makes a thread or a pool, or uses the JVM's common pool",
        target ->
            isOneOf(
                    target,
                    "java.lang.Thread.<init>",
                    "java.util.Timer.<init>",
                    "java.util.concurrent.(Executors|ForkJoinPool).*",
                    "java.util.concurrent.*ThreadPoolExecutor.<init>",
                    "java.util.*.parallel(Stream)?",
                    "io.vertx.core.Vertx.createSharedWorkerExecutor")
                || (isOneOf(target, "java.util.concurrent.Completi?[a-zA-Z]+.[a-zA-Z]+Async")
                    && target.getRawParameterTypes().stream()
                        .noneMatch(type -> type.isEquivalentTo(Executor.class))));
  }

  @Test
  void onlyWebClientsMakesHttpClients() {
    inTheGatewayOnly(
        WebClients.class,
        "makes an HTTP client",
        target ->
            isOneOf(
                target,
                "io.vertx.ext.web.client.WebClient.(create|wrap)",
                "io.vertx.core.Vertx.(createHttpClient|httpClientBuilder)",
                "java.net.http.HttpClient.*",
                "java.net.URL.openConnection"));
  }

  /** SQLite's driver has no other way to learn where its library is. */
  @Test
  void nothingChangesASettingOfTheWholeJvm() {
    noClasses()
        .that()
        .doNotHaveSimpleName("SqliteLibrary")
        .should()
        .callMethodWhere(
            describe(
                "sets a system or security property",
                call ->
                    isOneOf(call.getTarget(), "java.(lang.System|security.Security).setProperty")))
        .check(PRODUCT);
  }

  /** Whoever adds a class here also adds a test of what it relies on, and names it in the docs. */
  @Test
  void onlyKnownClassesUseALibrarysInternals() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(ClusterLoop|QuietVertx|ClientTls|ServerTls|ReadAhead|CelTypeChecker|YamlNodes|YamlReader|DownloadRepository)(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "(?!java\\.|dev\\.fleetgate\\.).*(\\.internal\\..*|\\.impl\\..*|Impl)|io\\.vertx\\..*\\.spi\\..*|sun\\..*")
        .check(PRODUCT);
  }

  private static void inTheGatewayOnly(
      Class<?> owner, String what, Predicate<CodeUnitAccessTarget> forbidden) {
    noClasses()
        .that()
        .resideInAPackage("dev.fleetgate.gateway..")
        .and()
        .doNotBelongToAnyOf(owner)
        .should()
        .accessTargetWhere(
            describe(
                what,
                access ->
                    access instanceof JavaCodeUnitAccess<?> call
                        && forbidden.test(call.getTarget())))
        .check(PRODUCT);
  }

  private static boolean isOneOf(CodeUnitAccessTarget target, String... patterns) {
    return (target.getOwner().getName() + "." + target.getName())
        .matches(String.join("|", patterns));
  }
}
