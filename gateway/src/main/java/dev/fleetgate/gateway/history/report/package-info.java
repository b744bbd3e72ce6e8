/** Answers questions about a period from the history, a page at a time. Everything here blocks. */
@NullMarked
package dev.fleetgate.gateway.history.report;

import org.jspecify.annotations.NullMarked;
