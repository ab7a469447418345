#include "io/structure.h"

#include "io/g96.h"
#include "io/gro.h"
#include "io/pdb.h"

namespace mdmini {

std::string encodeStructure(const Path& path, const Topology& top, const Frame& frame) {
    if (extensionOf(path) == ".pdb") return encodePdb(top, frame);
    return extensionOf(path) == ".g96" ? encodeG96(top, frame) : encodeGro(top, frame);
}

} // namespace mdmini
