package dev.fleetgate.gateway.cli.suite;

import com.google.common.collect.Multimaps;
import dev.fleetgate.gateway.support.XmlText;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes results in the XML that CI systems read, with one {@code testsuite} for each file. */
public final class JunitReport {
  private JunitReport() {}

  public static void write(List<CaseResult> results, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      XMLStreamWriter xml =
          XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
      xml.writeStartDocument("UTF-8", "1.0");
      open(xml, "testsuites", "fleetgate", results);
      Map<String, List<CaseResult>> byFile =
          Multimaps.asMap(Multimaps.index(results, result -> result.location().file()));
      for (Map.Entry<String, List<CaseResult>> suite : byFile.entrySet()) {
        open(xml, "testsuite", suite.getKey(), suite.getValue());
        for (CaseResult result : suite.getValue()) {
          write(xml, result);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException error) {
      throw new IOException(error.getMessage(), error);
    }
  }

  private static void open(
      XMLStreamWriter xml, String element, String name, List<CaseResult> results)
      throws XMLStreamException {
    xml.writeStartElement(element);
    xml.writeAttribute("name", XmlText.writable(name));
    xml.writeAttribute("tests", Integer.toString(results.size()));
    long failures = results.stream().filter(result -> result.outcome().isFailure()).count();
    xml.writeAttribute("failures", Long.toString(failures));
    xml.writeAttribute("skipped", Long.toString(CaseResult.Outcome.SKIPPED.countIn(results)));
  }

  private static void write(XMLStreamWriter xml, CaseResult result) throws XMLStreamException {
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", XmlText.writable(result.location().file()));
    xml.writeAttribute("name", XmlText.writable(result.title()));
    if (result.outcome() == CaseResult.Outcome.SKIPPED) {
      xml.writeEmptyElement("skipped");
    } else if (result.outcome().isFailure()) {
      xml.writeStartElement("failure");
      xml.writeAttribute("message", XmlText.writable(result.report().get(0)));
      if (result.outcome() == CaseResult.Outcome.REFUSED) {
        xml.writeAttribute("type", "refused");
      }
      xml.writeCharacters(XmlText.writable(String.join("\n", result.report())));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }
}
