package dev.sluice.it;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The arrows between the modules, and what each must do without. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(place -> !place.contains("/localkafka/"))
          .importPackages("dev.sluice");

  private static final DescribedPredicate<JavaClass> BROKER_EDGE =
      resideInAnyPackage(
          "dev.sluice.broker",
          "dev.sluice.broker.http..",
          "dev.sluice.broker.kafka..",
          "dev.sluice.broker.log.rocks..",
          "dev.sluice.broker.metrics..",
          "dev.sluice.broker.mqtt..",
          "dev.sluice.broker.net..",
          "dev.sluice.broker.source..",
          "dev.sluice.broker.trust..");
  private static final DescribedPredicate<JavaClass> BROKER_CORE =
      resideInAnyPackage("dev.sluice.broker..").and(DescribedPredicate.not(BROKER_EDGE));

  private static final ArchCondition<JavaClass> USE_THE_NETWORK =
      use("java\\.net\\..*|javax\\.net\\..*|java\\.nio\\.channels\\..*|io\\.netty\\..*");
  private static final ArchCondition<JavaClass> USE_THE_DISK =
      use("java\\.nio\\.file\\..*|java\\.io\\.(RandomAccess)?File.*|org\\.rocksdb\\..*");
  private static final ArchCondition<JavaClass> USE_THREADS =
      use("java\\.lang\\.Thread|java\\.util\\.Timer"
              + "|java\\.util\\.concurrent\\.(Executors|.*ExecutorService|.*PoolExecutor|ForkJoin.*)")
          .or(call("java\\..*\\.(parallel\\w*\\(.*|\\w+Async\\((?!.*Executor).*)"));
  private static final ArchCondition<JavaClass> USE_THE_SYSTEM_CLOCK =
      call(
          "java\\.lang\\.System\\.(nanoTime|currentTimeMillis)\\(.*"
              + "|java\\.time\\.\\w+\\.(now|system\\w*)\\(.*");

  @Test
  void arrowsPointOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("readings")
        .definedBy("dev.sluice.readings..")
        .layer("formats")
        .definedBy("dev.sluice.formats..")
        .layer("predicate-engine")
        .definedBy("dev.sluice.predicate..")
        .layer("proto")
        .definedBy("dev.sluice.proto..")
        .layer("sdk")
        .definedBy("dev.sluice.client..")
        .layer("broker")
        .definedBy("dev.sluice.broker..")
        .layer("cli")
        .definedBy("dev.sluice.cli..")
        .whereLayer("readings")
        .mayNotAccessAnyLayer()
        .whereLayer("formats")
        .mayOnlyAccessLayers("readings")
        .whereLayer("predicate-engine")
        .mayOnlyAccessLayers("readings")
        .whereLayer("proto")
        .mayOnlyAccessLayers("readings")
        .whereLayer("sdk")
        .mayOnlyAccessLayers("proto", "readings")
        .whereLayer("broker")
        .mayOnlyAccessLayers("formats", "predicate-engine", "proto", "readings", "sdk")
        .check(PRODUCT);
  }

  @Test
  void subcommandsFormNoCycle() {
    slices().matching("dev.sluice.cli.(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void readingsAndPredicatesUseNeitherNetworkNorDisk() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.sluice.readings..", "dev.sluice.predicate..")
        .should(USE_THE_NETWORK.or(USE_THE_DISK))
        .check(PRODUCT);
  }

  @Test
  void theSdkNeedsNoLibraryButProtocolBuffers() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.sluice.client..", "dev.sluice.proto..", "dev.sluice.readings..")
        .should(
            use(
                "(?!javax?\\.|dev\\.sluice\\.|com\\.google\\.protobuf\\.|org\\.jspecify\\.).*\\..*"))
        .check(PRODUCT);
  }

  @Test
  void theBrokersCoreIsHandedItsTransportLogThreadAndClock() {
    noClasses()
        .that(BROKER_CORE)
        .should(USE_THE_NETWORK.or(USE_THE_DISK).or(USE_THREADS).or(USE_THE_SYSTEM_CLOCK))
        .check(PRODUCT);
  }

  @Test
  void eachBanNoticesTheUsesThatTheEdgeIsAllowed() {
    assertThat(List.of(USE_THE_NETWORK, USE_THE_DISK, USE_THREADS, USE_THE_SYSTEM_CLOCK))
        .allMatch(
            ban -> noClasses().that(BROKER_EDGE).should(ban).evaluate(PRODUCT).hasViolation());
  }

  private static ArchCondition<JavaClass> use(String classNames) {
    return ArchConditions.dependOnClassesThat(
        describe(classNames, type -> nameMatching(classNames).test(type.getBaseComponentType())));
  }

  private static ArchCondition<JavaClass> call(String methods) {
    return ArchConditions.accessTargetWhere(
        DescribedPredicate.<JavaAccess<?>>describe(
            methods, access -> access.getTarget().getFullName().matches(methods)));
  }
}
