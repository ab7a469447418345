#include "io/gro.h"

#include "fuzz.h"

void mdmini::parse(std::string_view bytes) {
    while (!bytes.empty()) decodeGroFrame(bytes, "fuzzed.gro");
}
