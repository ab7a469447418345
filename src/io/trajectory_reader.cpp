#include "io/trajectory_reader.h"

#include <utility>

#include "io/checkpoint.h"
#include "io/g96.h"
#include "io/gro.h"
#include "io/pdb.h"
#include "io/trr.h"
#include "io/xtc.h"

namespace mdmini {

TrajectoryReader::TrajectoryReader(const Path& path) : path_(path), file_(path), rest_(file_.bytes()) {}

std::optional<Frame> TrajectoryReader::next() {
    while (!rest_.empty())
        if (Frame frame = decode(); !frame.x.empty()) return frame;
    return {};
}

Frame TrajectoryReader::decode() {
    const std::string format = extensionOf(path_), name = path_.string();
    if (format == ".gro") return decodeGroFrame(rest_, name);
    if (format == ".g96") return decodeG96Frame(rest_, name);
    if (format == ".pdb") {
        Frame frame = decodePdbFrame(rest_, name, lastBox_);
        lastBox_ = frame.box;
        return frame;
    }
    if (format == ".cpt") {
        Checkpoint checkpoint = parseCheckpoint(std::exchange(rest_, {}), name);
        return {checkpoint.state.step,
                checkpoint.time,
                checkpoint.state.box.as<float>(),
                std::move(checkpoint.state.x),
                {},
                {}};
    }
    XdrReader in(rest_, name);
    Frame frame = format == ".trr" ? decodeTrrFrame(in) : decodeXtcFrame(in);
    rest_ = in.rest();
    return frame;
}

} // namespace mdmini
