#include "engine/pipeline.h"

namespace mdmini {

void requireSound(const Incident& incident, const Model& model, const ListPlan& plan) {
    if (!incident.happened()) return;
    if (incident.trouble == static_cast<int>(Trouble::Box))
        throw Unstable(incident,
                       fmt::format("its box no longer suits a cut-off of {:g} nm and a list radius of {:.3f} nm",
                                   model.input.parameters.cutoff(), plan.outerRadius));
    const std::string atom = model.input.topology.describeAtom(rankedAtom(incident.worst));
    if (incident.trouble == static_cast<int>(Trouble::Constraints))
        throw Unstable(incident,
                       fmt::format("constraints have failed more than {} times (GMX_MAXCONSTRWARN), now those of {}",
                                   model.input.parameters.mostConstraintFailures, atom));
    if (incident.trouble == static_cast<int>(Trouble::LeftPatch))
        throw Unstable(incident,
                       fmt::format("{} has sped up so much that it has left its rank's part of the mesh. If "
                                   "that is sound, search more often with -nstlist, or with nstlist if rlist is fixed",
                                   atom));
    const float distance = rankedSize(incident.worst);
    if (incident.trouble == static_cast<int>(Trouble::BeyondTable))
        throw Unstable(incident, fmt::format("a tabulated bond of {} is {:.3g} nm long, and so beyond the end of its "
                                             "table. If that length is sound, extend the table",
                                             atom, distance));
    throw Unstable(incident, distance < farAway ? fmt::format("{} moved {:.3g} nm in one step", atom, distance)
                                                : atom + " no longer has a finite position");
}

} // namespace mdmini
