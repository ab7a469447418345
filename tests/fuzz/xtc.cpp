#include "io/xtc.h"

#include "fuzz.h"

void mdmini::parse(std::string_view bytes) {
    for (XdrReader in(bytes, "fuzzed.xtc"); !in.rest().empty();) decodeXtcFrame(in);
}
