#include "step/pipeline.h"

namespace mdmini {

void requireHealthy(const Status& status, std::int64_t step, const Model& model, const ListPlan& plan) {
    if (status.lostAtom > 0)
        throw Error("By step {} the system has blown up: {} no longer has a finite position. Minimise and equilibrate "
                    "it further, "
                    "or shorten dt.",
                    step, model.input.topology.describeAtom(status.lostAtom - 1));
    if (status.boxTooSmall != 0)
        throw Error("At step {} the box is too small for a cut-off of {:g} nm and a list radius of {:.3f} nm. Start "
                    "from a larger "
                    "system; if the box collapsed, equilibrate at constant volume first.",
                    step, model.input.parameters.cutoff(), plan.outerRadius);
}

Frame unpackFrame(const Vec3* captured, StepWork work, std::size_t atomCount) {
    Frame frame;
    frame.box = {captured[0], captured[1], captured[2]};
    const Vec3* next = captured + CaptureFrame::boxRows;
    for (const auto& [wanted, values] :
         {std::pair{work.positions, &frame.x}, {work.velocities, &frame.v}, {work.forces, &frame.f}}) {
        if (!wanted) continue;
        values->assign(next, next + atomCount);
        next += atomCount;
    }
    return frame;
}

} // namespace mdmini
