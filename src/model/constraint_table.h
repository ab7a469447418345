// This file sorts the atoms by how the update constrains them. A thread takes each small group, with the equivalent of
// SETTLE (physics/settle.h). A team takes each network, with LINCS or SHAKE (physics/lincs_shake.h).
#pragma once

#include "model/atom_table.h"
#include "model/site_table.h"
#include "physics/lincs_shake.h"

namespace mdmini {

struct DistanceConstraint {
    int first, second;
    float length;       // nm; in slow growth, as it is now
    Ends<float> ends{}; // the lengths in the two states; zeros unless they differ

    MD_HD bool isPerturbed() const { return ends[0] != ends[1]; }
};

/// Returns every constraint that is not part of a rigid water.
std::vector<DistanceConstraint> listedConstraints(const RunInput& input);
/// Returns the three constraints of each rigid water ([ settles ]).
std::vector<DistanceConstraint> waterConstraints(const Topology& top);

enum class GroupShape : int { TriangleWithSite, Triangle, Star3, Star2, Star1, Single, None };

/// A GroupRecipe holds what many small groups, such as all waters, have in common.
struct GroupRecipe {
    GroupShape shape;
    std::array<float, 3> lengths;     // in the order of the shape's bonds
    std::array<float, 2> siteWeights; // of atoms 1 and 2, for the site in place 3
    auto operator<=>(const GroupRecipe&) const = default;
};

struct alignas(16) GroupAtoms {
    std::array<int, 4> atoms;
};

/// A ConstraintTable holds the system's small groups and networks. It leaves out constraints between two atoms that
/// cannot move.
struct ConstraintTable {
    ConstraintTable() = default;
    /// Small molecules share a network unless `separateMolecules`.
    ConstraintTable(const RunInput& input, const AtomTable& atoms, const SiteTable& sites, bool separateMolecules);

    // The small groups are sorted by shape. Every atom that is not a virtual site is in one, or in a network.
    // Perturbed constraints are always in networks.
    std::vector<GroupAtoms> groups;
    std::vector<int> groupRecipe;
    std::vector<GroupRecipe> recipes;

    NetworkMethod method{};
    std::vector<Network> networks;
    std::vector<NetworkMember> members;
    std::vector<NetworkLink> links;
    std::vector<Ends<float>> linkLengths; // as in DistanceConstraint
    std::vector<LinkEnd> ends;
    std::vector<LinkCoupling> couplings;
    std::vector<Span> colours;

    /// These are the constraints whose error is reported as "Constr. rmsd".
    std::vector<DistanceConstraint> listed;

    int mostLinks() const {
        int most = 0;
        for (const Network& net : networks) most = std::max(most, net.links.size());
        return most;
    }
};

} // namespace mdmini
