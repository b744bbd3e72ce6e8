package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.review.ReviewJson;
import dev.fleetgate.gateway.cli.review.ReviewJunit;
import dev.fleetgate.gateway.cli.review.ReviewReport;
import dev.fleetgate.gateway.cli.review.ReviewSarif;
import java.io.IOException;
import java.io.Writer;

/** The formats of the report of {@code review}. */
enum ReviewFormat {
  TEXT,
  JSON,
  SARIF,
  JUNIT;

  void write(ReviewReport report, Writer out) throws IOException {
    switch (this) {
      case TEXT -> ReviewText.write(report, out);
      case JSON -> ReviewJson.write(report, out);
      case SARIF -> ReviewSarif.write(report, out);
      case JUNIT -> ReviewJunit.write(report, out);
    }
    out.flush();
  }
}
