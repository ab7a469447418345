#include "run/notices.h"

#include <utility>

namespace mdmini {

void Notices::tell(std::int64_t step, const Mishaps& mishaps) {
    const Topology& top = model_.input.topology;
    const Parameters& p = model_.input.parameters;
    if (mishaps.constraintFailures > told_.constraintFailures)
        log_.writeAndShow(fmt::format(
            "Warning: by step {}, constraints could not be met {} times, last {}. {}", step, mishaps.constraintFailures,
            describeConstraintsOf(rankedAtom(mishaps.lastFailure)),
            p.isDynamics() ? "A bond was far from its length, or turned too far in one step: minimise and equilibrate "
                             "further, or shorten dt."
                           : "A bond was far from its length, or a trial moved too far; such a trial is rejected."));
    if (mishaps.farPair != 0 && told_.farPair == 0)
        log_.writeAndShow(
            fmt::format("Note: by step {}, the listed pair of {} and {} was further apart than rlist plus "
                        "table-extension, {:g} nm. "
                        "mdmini computes such pairs. gmx mdrun would skip them, unless table-extension is raised.",
                        step, top.describeAtom(static_cast<int>(mishaps.farPair >> 32U)),
                        top.describeAtom(rankedAtom(mishaps.farPair)), p.tableReach()));
    told_ = mishaps;
}

void Notices::checkConstraints(std::int64_t step, const Report& report) {
    if (report.worstConstraint == 0 || std::exchange(toldOfLength_, true)) return;
    log_.writeAndShow(fmt::format(
        "Warning: at step {}, constraints could not be met: one {} is {:.0f} % off its length. "
        "Minimise with constraints = none first, or raise lincs-order and lincs-iter.",
        step, describeConstraintsOf(rankedAtom(report.worstConstraint)), 100 * rankedSize(report.worstConstraint)));
}

std::string Notices::describeConstraintsOf(int atom) const {
    const Topology& top = model_.input.topology;
    std::vector<std::string> partners;
    for (const auto& constraints : {listedConstraints(model_.input), waterConstraints(top)})
        for (const DistanceConstraint& c : constraints)
            if (c.first == atom || c.second == atom) partners.push_back(top.describeAtom(c.first + c.second - atom));
    return fmt::format("between {} and {}", top.describeAtom(atom), fmt::join(partners, " or "));
}

} // namespace mdmini
