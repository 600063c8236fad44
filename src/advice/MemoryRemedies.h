// The remedies for a loop's loads and stores.
#pragma once

#include "advice/Patient.h"

namespace lanewise {

Change dropVolatile(const Patient &P);
/// Of the function's parameters.
Change restrictOutputs(const Patient &P);
/// Those whose addresses stay the same, and that the loop does not store to.
Change hoistLoads(const Patient &P);

/// Whether nothing suggests that one iteration uses what another stores.
bool mayBeIndependent(const Patient &P);
/// False if it was so already.
bool declareIndependent(const Patient &P);

} // namespace lanewise
