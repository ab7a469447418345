#include "io/trajectory_reader.h"

#include "io/gro.h"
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
    if (path_.extension() == ".gro") return decodeGroFrame(rest_, path_.string());
    XdrReader in(rest_, path_.string());
    Frame frame = path_.extension() == ".trr" ? decodeTrrFrame(in) : decodeXtcFrame(in);
    rest_ = in.rest();
    return frame;
}

} // namespace mdmini
