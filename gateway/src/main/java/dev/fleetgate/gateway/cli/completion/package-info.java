/** Shell completion, which picocli derives from the commands. */
@NullMarked
package dev.fleetgate.gateway.cli.completion;

import org.jspecify.annotations.NullMarked;
