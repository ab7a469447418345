#include "step/pipeline.h"

namespace mdmini {

void reportLostAtom(int atom, std::int64_t step, const Model& model) {
    throw Error("By step {} the system has blown up: {} no longer has a finite position. Minimise and equilibrate it "
                "further, or shorten dt.",
                step, model.input.topology.describeAtom(atom));
}

void requireHealthy(const Status& status, std::int64_t step, const Model& model, const ListPlan& plan) {
    if (status.lostAtom > 0) reportLostAtom(status.lostAtom - 1, step, model);
    if (status.boxTooSmall != 0)
        throw Error("At step {} the box is too small for a cut-off of {:g} nm and a list radius of {:.3f} nm. Start "
                    "from a larger "
                    "system; if the box collapsed, equilibrate at constant volume first.",
                    step, model.input.parameters.cutoff(), plan.outerRadius);
}

} // namespace mdmini
