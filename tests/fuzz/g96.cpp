#include "io/g96.h"

#include "fuzz.h"

void mdmini::parse(std::string_view bytes) {
    while (!bytes.empty()) decodeG96Frame(bytes, "fuzzed.g96");
}
