package dev.fleetgate.gateway.admin.console;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium, which can reach nothing but loopback. */
final class Browser implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_TABS = 40;

  private final ChromeDriver driver;
  private final Path downloads;

  Browser(Path downloads) {
    this.downloads = downloads;
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    logs.enable(LogType.PERFORMANCE, Level.ALL);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Binaries.find("chromium").toFile())
            // Chromium's sandbox does not start as root, which CI is.
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--disable-dev-shm-usage",
                "--window-size=1400,1000",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Binaries.find("chromedriver").toFile())
                .build(),
            options);
  }

  /** Loads the page afresh, as someone does who was sent the link. */
  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  /**
   * Goes to a view of the page that is open, by way of none, so that the focus starts at the top.
   */
  void visit(String view) {
    driver.executeScript("location.hash = '#/none'");
    shows("h1", "No such page");
    driver.executeScript("location.hash = arguments[0]", view);
  }

  String url() {
    return String.valueOf(driver.getCurrentUrl());
  }

  void back() {
    driver.navigate().back();
  }

  void resize(int width, int height) {
    driver.manage().window().setSize(new Dimension(width, height));
  }

  /** Waits until a JavaScript expression is true. */
  void finds(String expression) {
    eventually(
        () ->
            assertThat(driver.executeScript("return " + expression))
                .as(expression)
                .isEqualTo(true));
  }

  /** Follows a link by the keyboard, so that the pointer stays out of the list. */
  void follow(String text) {
    eventually(() -> driver.findElement(By.linkText(text)).sendKeys(Keys.ENTER));
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  WebElement focused() {
    return driver.switchTo().activeElement();
  }

  /** Presses Tab until what has the focus is called so. */
  void tabTo(String name) {
    for (int tabs = 0; tabs < MAX_TABS && !name.equals(focused().getAccessibleName()); tabs++) {
      press(Keys.TAB);
    }
    assertThat(focused().getAccessibleName()).isEqualTo(name);
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** Waits until the first such element shows these texts, in this order. */
  void shows(String selector, String... texts) {
    eventually(
        () ->
            assertThat(driver.findElement(By.cssSelector(selector)).getText())
                .containsSubsequence(texts));
  }

  /** In one call to the browser, however many elements there are. */
  List<String> texts(String selector) {
    Object texts =
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText.trim())",
            selector);
    return ((List<?>) requireNonNull(texts)).stream().map(String::valueOf).toList();
  }

  /** Waits for a download, which gets its name once it is whole. */
  String downloaded(String name) throws IOException {
    eventually(() -> assertThat(downloads.resolve(name)).isNotEmptyFile());
    return Files.readString(downloads.resolve(name));
  }

  void lists(String selector, String... texts) {
    eventually(() -> assertThat(texts(selector)).containsExactly(texts));
  }

  private static void eventually(Runnable assertion) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .atMost(TIMEOUT)
        .untilAsserted(assertion::run);
  }

  /** The errors and warnings since the last call, those of the security policy among them. */
  List<String> consoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** The URLs asked for since the last call. */
  List<String> requests() {
    return driver.manage().logs().get(LogType.PERFORMANCE).getAll().stream()
        .map(entry -> Json.parse(entry.getMessage()).at("message"))
        .filter(event -> event.at("method").text().equals("Network.requestWillBeSent"))
        .map(event -> event.at("params").at("request").at("url").text())
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
