#include "fuzz.h"
#include "io/table.h"

void mdmini::parse(std::string_view bytes) {
    std::vector<std::string> notes;
    decodeTable(bytes, 2 + static_cast<int>(bytes.size() % 3), "fuzzed.xvg", notes);
}
