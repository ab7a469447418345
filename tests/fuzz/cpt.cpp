#include "io/checkpoint.h"

#include "fuzz.h"

/// The seeds are GROMACS's, which have no checksum to stop a changed byte at the door.
void mdmini::parse(std::string_view bytes) { parseCheckpoint(bytes, "fuzzed.cpt"); }
