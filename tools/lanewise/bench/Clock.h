// Time in nanoseconds, and the yardsticks that turn it into cycles.
#pragma once

namespace lanewise {

double now();

/// One step in a chain of integer adds.
double timeCycle();

/// One of many adds that could run at once. Unlike the chain, they slow down
/// when another thread shares the core.
double timeIndependentAdd();

} // namespace lanewise
