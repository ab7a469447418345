// The update groups and constraint networks on a device, and the two operations that move its atoms.
#pragma once

#include "atoms/selection.h"
#include "device/sum_arrays.h"
#include "integrate/atom_passes.h"
#include "integrate/perturbed_update.h"
#include "integrate/update.h"

namespace mdmini {

/// These are a table's small groups, with each shape padded to whole warps. A warp with two shapes would solve them in
/// turn, and the whole step would wait for it.
struct PaddedGroups {
    explicit PaddedGroups(const ConstraintTable& table) : recipes(table.recipes) {
        constexpr int warp = 32;
        recipes.emplace_back().shape = GroupShape::None;
        const auto shapeOf = [&](std::size_t g) { return recipes[table.groupRecipe[g]].shape; };
        for (std::size_t g = 0; g < table.groups.size(); ++g) {
            groups.push_back(table.groups[g]);
            groupRecipe.push_back(table.groupRecipe[g]);
            if (g + 1 == table.groups.size() || shapeOf(g + 1) == shapeOf(g)) continue;
            groups.resize(roundUp(static_cast<int>(groups.size()), warp), {{-1}});
            groupRecipe.resize(groups.size(), static_cast<int>(table.recipes.size()));
        }
    }

    std::vector<GroupAtoms> groups;
    std::vector<int> groupRecipe;
    std::vector<GroupRecipe> recipes;
};

template <ComputeDevice Device> class UpdateArrays {
public:
    UpdateArrays(Device& device, const Model& model, const SumArrays<Device>& sums)
        : UpdateArrays(device, model, sums, PaddedGroups(model.constraints)) {}

    /// Calls `visit` with each Selection.
    template <class Visit> void forEachSelection(Visit visit) {
        for (Selection<Device>* selection : {&homeItems_, &homeNetworks_, &homeListed_}) visit(*selection);
    }

    /// Moves the home atoms by one of the rules in integrate/moves.h, and keeps their constraints.
    template <class Rule> void move(const Mobility<Rule>& atoms, bool sumsVirial) const {
        device_.forEachTeam({homeNetworks_.items(), mostLinks_},
                            SolveNetworks<Rule>{atoms, networks_.data(), networkSolver(), solved_.data(),
                                                hasPerturbedLinks_ ? linkForces_.data() : nullptr},
                            sums_.view(), sumsVirial ? sum::virial : -1);
        const auto groups = static_cast<int>(groups_.size());

        const MoveGroups<Rule> op{.atoms = atoms,
                                  .groupCount = groups,
                                  .groups = groups_.data(),
                                  .groupRecipe = groupRecipe_.data(),
                                  .recipes = recipes_.data(),
                                  .solved = solved_.data()};
        // Only a rule that uses up the forces has a virial, and so needs the kernels that sum one.
        if constexpr (Rule::clearsForce) sums_.add(homeItems_.items(), op, sum::virial, sumsVirial);
        else device_.forEach(homeItems_.items(), op);
    }

    void sumConstraintError(const Particles& particles) const {
        sums_.add(homeListed_.items(), SumConstraintError{particles, listed_.data()}, sum::constraintError);
    }

    /// Adds the derivative of the last move's constraints with respect to lambda to this column.
    void sumConstraintSlope(const Particles& particles, int column) const {
        sums_.add(
            static_cast<int>(linkForces_.size()),
            SumConstraintSlope{particles, links_.data(), members_.data(), linkForces_.data(), linkLengths_.data()},
            column);
    }

    /// This comes before each move of slow growth, once the atoms have their masses. `lambdas` are on the device.
    void growConstraints(const Particles& particles, const Lambdas* lambdas, double ahead) const {
        const auto links = static_cast<int>(links_.size()), members = static_cast<int>(members_.size());
        device_.forEach(links + members + static_cast<int>(listed_.size()),
                        GrowConstraints{particles, lambdas, ahead, links, members, links_.data(), linkLengths_.data(),
                                        couplings_.data(), members_.data(), listed_.data()});
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    UpdateArrays(Device& device, const Model& model, const SumArrays<Device>& sums, const PaddedGroups& padded)
        : device_(device), table_(model.constraints), sums_(sums), groups_(device, "update groups", padded.groups),
          groupRecipe_(device, "group recipes", padded.groupRecipe), recipes_(device, "recipes", padded.recipes),
          homeItems_(device, model.hasDomains, padded.groups.size() + table_.members.size(),
                     [&] {
                         std::vector<int> atoms =
                             atomsOfAll(padded.groups, [](const GroupAtoms& group) { return group.atoms[0]; });
                         for (const NetworkMember& member : table_.members) atoms.push_back(member.atom);
                         return atoms;
                     }),
          homeNetworks_(device, model.hasDomains, table_.networks.size(),
                        [&] {
                            return atomsOfAll(table_.networks, [&](const Network& net) {
                                return table_.members[net.members.begin].atom;
                            });
                        }),
          homeListed_(device, model.hasDomains, table_.listed.size(),
                      [&] { return atomsOfAll(table_.listed, &DistanceConstraint::first); }) {}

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
    Array<GroupAtoms> groups_;
    Array<int> groupRecipe_;
    Array<GroupRecipe> recipes_;

    // Larger networks get LINCS or SHAKE.
    int mostLinks_ = table_.mostLinks();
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

    bool hasPerturbedLinks_ = std::ranges::any_of(table_.listed, &DistanceConstraint::isPerturbed);
    Array<Ends<float>> linkLengths_{device_, "link lengths", table_.linkLengths};
    Array<float> linkForces_{device_, "link forces", hasPerturbedLinks_ ? links_.size() : 0};

    Selection<Device> homeItems_, homeNetworks_, homeListed_; // The first has the items of MoveGroups.
};

} // namespace mdmini
