// A domain's update groups and constraint networks on a device, and the two operations that move its atoms.
#pragma once

#include "device/sum_arrays.h"
#include "integrate/atom_passes.h"
#include "integrate/update.h"

namespace mdmini {

template <ComputeDevice Device> class UpdateArrays {
public:
    UpdateArrays(Device& device, const ConstraintTable& table, const SumArrays<Device>& sums)
        : device_(device), table_(table), sums_(sums) {}

    /// Moves the home atoms by one of the rules in integrate/moves.h, and keeps their constraints.
    template <class Rule> void move(const Mobility<Rule>& atoms, bool sumsVirial) const {
        device_.forEachTeam(teams_, SolveNetworks<Rule>{atoms, networks_.data(), networkSolver(), solved_.data()},
                            sums_.view(), sumsVirial ? sum::virial : -1);
        const auto groups = static_cast<int>(groups_.size());
        sums_.add(groups + static_cast<int>(solved_.size()),
                  MoveGroups<Rule>{.atoms = atoms,
                                   .groupCount = groups,
                                   .groups = groups_.data(),
                                   .groupRecipe = groupRecipe_.data(),
                                   .recipes = recipes_.data(),
                                   .solved = solved_.data()},
                  sum::virial, sumsVirial);
    }

    void sumConstraintError(const Particles& particles) const {
        sums_.add(static_cast<int>(listed_.size()), SumConstraintError{particles, listed_.data()},
                  sum::constraintError);
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    NetworkSolver networkSolver() const {
        return {.method = table_.method,
                .members = members_.data(),
                .links = links_.data(),
                .ends = ends_.data(),
                .couplings = couplings_.data(),
                .colours = colours_.data(),
                .scratch = scratch_.data(),
                .matrix = matrix_.data(),
                .velocity = velocity_.data()};
    }

    Device& device_;
    const ConstraintTable& table_;
    const SumArrays<Device>& sums_;
    Array<DistanceConstraint> listed_{device_, "constraints", table_.listed};

    // Small groups, such as water, are solved exactly, as SETTLE does.
    Array<GroupAtoms> groups_{device_, "update groups", table_.groups};
    Array<int> groupRecipe_{device_, "group recipes", table_.groupRecipe};
    Array<GroupRecipe> recipes_{device_, "recipes", table_.recipes};

    // Larger networks get LINCS or SHAKE.
    Teams teams_{static_cast<int>(table_.networks.size()), table_.mostLinks()};
    Array<Network> networks_{device_, "constraint networks", table_.networks};
    Array<NetworkMember> members_{device_, "network members", table_.members};
    Array<NetworkLink> links_{device_, "network links", table_.links};
    Array<LinkEnd> ends_{device_, "link ends", table_.ends};
    Array<LinkCoupling> couplings_{device_, "link couplings", table_.couplings};
    Array<Span> colours_{device_, "link colours", table_.colours};
    Array<LinkScratch> scratch_{device_, "link scratch", links_.size()};
    Array<float> matrix_{device_, "LINCS matrix", couplings_.size()};
    Array<Vec3> velocity_{device_, "member velocities", members_.size()};
    Array<SolvedMember> solved_{device_, "solved members", members_.size()};
};

} // namespace mdmini
