// Finds the update groups, and cuts the tables of one domain out of those of the whole system.
#pragma once

#include <span>

#include "model/domain.h"

namespace mdmini {

/// The topology, divided into update groups: the sets of atoms that constraints or virtual sites tie together. Most are
/// a water or an atom with its hydrogens. A group stays whole on one rank, so that the update needs no communication.
class UpdateGroups {
public:
    explicit UpdateGroups(const Model& model);

    /// Returns the lowest atom of this atom's update group, which identifies the group.
    int leaderOf(int atom) const { return leader_[atom]; }

    /// Returns the atoms that are in a bonded term with one of `home`, but are neither in `home` nor in `halo`.
    std::vector<int> missingPartners(std::span<const int> home, std::span<const int> halo);

    /// Builds the tables for these atoms, of which the first `homeCount` must form whole update groups. Positions are
    /// left to the caller.
    Domain domainOf(std::vector<int> atoms, int homeCount);

private:
    /// A map from each atom to the items of some table that are filed under it.
    class Index {
    public:
        Index() = default;
        /// `file(add)` must call `add(atom, item)` for every entry. It is run twice: to count, and then to fill.
        template <class File> Index(int atomCount, File file);
        /// Returns the items of these atoms, each once and ascending, so that the table's own order is kept.
        std::vector<int> itemsOf(std::span<const int> atoms) const;

    private:
        std::vector<int> start_, items_;
        int itemCount_ = 0;
    };

    void number(std::span<const int> atoms, int first);
    void forget(std::span<const int> atoms);
    AtomTable atomsOf(std::span<const int> atoms, int homeCount) const;
    BondedTable termsOf(const BondedTable& all, const std::vector<int>& chosen) const;
    SiteTable sitesOf(std::span<const int> home) const;
    ConstraintTable constraintsOf(std::span<const int> home) const;
    void copyNetwork(const Network& net, ConstraintTable& to) const;

    const Model& model_;
    std::vector<int> leader_;
    Index terms_, perturbedTerms_, sites_, groups_, networks_, listed_;
    std::vector<int> local_; // per atom: its number in the domain being made, else -1
};

} // namespace mdmini
