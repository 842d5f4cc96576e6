/** {@code sluice match}: the matching algorithms, on two conditions and with no broker. */
@NullMarked
package dev.sluice.cli.match;

import org.jspecify.annotations.NullMarked;
