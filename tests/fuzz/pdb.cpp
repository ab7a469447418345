#include "io/pdb.h"

#include "fuzz.h"

void mdmini::parse(std::string_view bytes) {
    while (!bytes.empty()) decodePdbFrame(bytes, "fuzzed.pdb", {});
}
