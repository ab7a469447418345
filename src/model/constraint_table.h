// Sorts the atoms into the units that the update moves: small groups, a thread each, and networks, a team each.
#pragma once

#include "model/atom_table.h"
#include "model/site_table.h"
#include "physics/lincs_shake.h"

namespace mdmini {

struct DistanceConstraint {
    int first, second;
    float length;
};

/// Every constraint that is not part of a rigid water.
std::vector<DistanceConstraint> listedConstraints(const Topology& top);
/// The three of each rigid water.
std::vector<DistanceConstraint> waterConstraints(const Topology& top);

enum class GroupShape : int { TriangleWithSite, Triangle, Star3, Star2, Star1, Single };

/// What many groups have in common.
struct GroupRecipe {
    GroupShape shape;
    std::array<float, 3> lengths;     // in the order of the shape's bonds
    std::array<float, 2> siteWeights; // of atoms 1 and 2, for the site in place 3
    auto operator<=>(const GroupRecipe&) const = default;
};

struct alignas(16) GroupAtoms {
    std::array<int, 4> atoms;
};

struct ConstraintTable {
    ConstraintTable() = default;
    /// Small molecules share a network unless `separateMolecules`.
    ConstraintTable(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, bool separateMolecules);

    // Small groups, sorted by shape. Every atom that is not a virtual site is in one, or in a network.
    std::vector<GroupAtoms> groups;
    std::vector<int> groupRecipe;
    std::vector<GroupRecipe> recipes;

    NetworkMethod method{};
    std::vector<Network> networks;
    std::vector<NetworkMember> members;
    std::vector<NetworkLink> links;
    std::vector<LinkEnd> ends;
    std::vector<LinkCoupling> couplings;
    std::vector<Span> colours;

    /// Those whose error is reported as "Constr. rmsd".
    std::vector<DistanceConstraint> listed;

    int mostLinks() const {
        int most = 0;
        for (const Network& net : networks) most = std::max(most, net.links.size());
        return most;
    }
};

} // namespace mdmini
