/**
 * Follows refs of Git repositories, and reads their commits. It knows no policy. Only this package
 * uses JGit and JSch, and it loads neither until a repository is named. It starts no process, and
 * touches only the files that the configuration names and the folder that it is given.
 */
@NullMarked
package dev.fleetgate.gateway.git;

import org.jspecify.annotations.NullMarked;
