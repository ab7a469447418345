#include "engine/batch_results.h"

namespace mdmini {

Frame unpackFrame(const Vec3* captured, StepWork work, std::size_t atomCount, std::size_t room) {
    Frame frame;
    frame.box = {captured[0], captured[1], captured[2]};
    const Vec3* next = captured + CaptureFrame::boxRows;
    for (const auto& [wanted, values] :
         {std::pair{work.positions, &frame.x}, {work.velocities, &frame.v}, {work.forces, &frame.f}}) {
        if (!wanted) continue;
        *values = std::vector(next, next + atomCount);
        next += room;
    }
    return frame;
}

} // namespace mdmini
