#include "io/trr.h"

#include "fuzz.h"

void mdmini::parse(std::string_view bytes) {
    for (XdrReader in(bytes, "fuzzed.trr"); !in.rest().empty();) decodeTrrFrame(in);
}
