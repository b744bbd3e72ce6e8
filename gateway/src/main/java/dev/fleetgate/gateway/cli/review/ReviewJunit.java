package dev.fleetgate.gateway.cli.review;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.fleetgate.gateway.support.XmlText;
import dev.fleetgate.policies.model.value.EnumNames;
import java.io.IOException;
import java.io.Writer;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes a report as JUnit XML: a {@code testsuite} for each file, and a case for each request. */
public final class ReviewJunit {
  private enum Outcome {
    PASSED,
    FAILURE,
    ERROR
  }

  /** The text is made when it is written, so that a large report is not held twice. */
  private record Case(String name, int line, Outcome outcome, Supplier<List<String>> text) {}

  private ReviewJunit() {}

  public static void write(ReviewReport report, Writer out) throws IOException {
    ListMultimap<String, Case> suites = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    for (ReviewReport.ClusterOutcome cluster : report.clusters()) {
      if (cluster.failed()) {
        suites.put(
            "clusters",
            new Case(cluster.name(), 0, Outcome.ERROR, () -> cluster.error().lines().toList()));
      }
    }
    report.rows().forEach(row -> suites.put(row.subject().location().file(), caseOf(row, report)));
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
      xml.writeStartDocument("UTF-8", "1.0");
      open(xml, "testsuites", "fleetgate review", suites.values());
      for (Map.Entry<String, Collection<Case>> suite : suites.asMap().entrySet()) {
        xml.writeCharacters("\n");
        open(xml, "testsuite", suite.getKey(), suite.getValue());
        for (Case each : suite.getValue()) {
          write(xml, suite.getKey(), each);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException error) {
      throw new IOException(error.getMessage(), error);
    }
    out.write('\n');
  }

  /** Its name leaves the clusters out, so that a CI system follows it from run to run. */
  private static Case caseOf(ReviewReport.Row row, ReviewReport report) {
    List<ReviewReport.Variant> worstFirst =
        row.variants().stream()
            .sorted(Comparator.comparing(ReviewJunit::outcomeOf).reversed())
            .toList();
    return new Case(
        row.subject().toString(),
        row.subject().location().line(),
        outcomeOf(worstFirst.get(0)),
        () -> worstFirst.stream().flatMap(variant -> lines(variant, report)).toList());
  }

  private static Outcome outcomeOf(ReviewReport.Variant variant) {
    ReviewResult.Answer answer = variant.result().answer();
    if (answer.undecided()) {
      return Outcome.ERROR;
    }
    return answer.allowed() ? Outcome.PASSED : Outcome.FAILURE;
  }

  private static Stream<String> lines(ReviewReport.Variant variant, ReviewReport report) {
    ReviewResult result = variant.result();
    String verdict =
        "%s: %s in %s"
            .formatted(
                result.subject().location(), result.verdict(), report.nameOf(variant.clusters()));
    return Stream.concat(Stream.of(verdict), result.details().stream());
  }

  private static void open(XMLStreamWriter xml, String element, String name, Collection<Case> cases)
      throws XMLStreamException {
    xml.writeStartElement(element);
    xml.writeAttribute("name", XmlText.writable(name));
    xml.writeAttribute("tests", Integer.toString(cases.size()));
    xml.writeAttribute("failures", count(cases, Outcome.FAILURE));
    xml.writeAttribute("errors", count(cases, Outcome.ERROR));
  }

  private static String count(Collection<Case> cases, Outcome outcome) {
    return Long.toString(cases.stream().filter(each -> each.outcome() == outcome).count());
  }

  private static void write(XMLStreamWriter xml, String suite, Case each)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", XmlText.writable(suite));
    xml.writeAttribute("name", XmlText.writable(each.name()));
    if (each.line() > 0) {
      xml.writeAttribute("file", XmlText.writable(suite));
      xml.writeAttribute("line", Integer.toString(each.line()));
    }
    List<String> text = each.text().get();
    if (each.outcome() == Outcome.PASSED) {
      xml.writeStartElement("system-out");
    } else {
      xml.writeStartElement(EnumNames.of(each.outcome()));
      xml.writeAttribute("message", XmlText.writable(String.join(": ", Iterables.limit(text, 2))));
    }
    xml.writeCharacters(XmlText.writable(String.join("\n", text)));
    xml.writeEndElement();
    xml.writeEndElement();
  }
}
