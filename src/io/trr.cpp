#include "io/trr.h"

#include "base/error.h"

namespace mdmini {
namespace {

constexpr int trrMagic = 1993;

int blockSize(const std::vector<Vec3>& vectors) { return static_cast<int>(vectors.size() * sizeof(Vec3)); }

} // namespace

std::string encodeTrrFrame(const Frame& frame) {
    constexpr std::string_view title = "GMX_trn_file";
    const auto atomCount = static_cast<int>(std::max({frame.x.size(), frame.v.size(), frame.f.size()}));
    XdrWriter out;
    out.put(trrMagic, static_cast<int>(title.size() + 1), title);
    out.put(0, 0, int{sizeof(Mat3)}, 0, 0, 0, 0, blockSize(frame.x), blockSize(frame.v), blockSize(frame.f));
    out.put(atomCount, static_cast<int>(frame.step), 0, static_cast<float>(frame.time),
            static_cast<float>(frame.lambda.value_or(0)));
    out.put(frame.box, frame.x, frame.v, frame.f);
    return out.take();
}

Frame decodeTrrFrame(XdrReader& in) {
    if (in.integer() != trrMagic) in.fail("a frame does not start as those of a .trr do");
    in.text();
    in.skip("ii");
    const int boxSize = in.integer(), virialSize = in.integer(), pressureSize = in.integer();
    in.skip("ii");
    const int xSize = in.integer(), vSize = in.integer(), fSize = in.integer(), atomCount = in.integer();
    if (boxSize == 0) throw Error("{} has a frame without a box. Add one with gmx trjconv -box.", in.fileName());
    in.doublePrecision = boxSize == sizeof(DMat3);

    Frame frame;
    frame.step = in.integer();
    in.skip("i");
    frame.time = in.real();
    frame.lambda = in.real();
    frame.box = in.matrix().as<float>();
    in.skip("r", (virialSize != 0 ? 9 : 0) + (pressureSize != 0 ? 9 : 0));
    frame.x = in.vectors(xSize != 0 ? atomCount : 0);
    frame.v = in.vectors(vSize != 0 ? atomCount : 0);
    frame.f = in.vectors(fSize != 0 ? atomCount : 0);
    return frame;
}

} // namespace mdmini
