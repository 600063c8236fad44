// A load that reads ahead is inline assembly, and a host whose language has
// none, such as flang, has not set up the parser that an object file needs.
#pragma once

namespace lanewise {

void registerAsmParsers();

} // namespace lanewise
