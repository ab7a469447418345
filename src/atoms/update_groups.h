#pragma once

#include <span>

#include "model/domain.h"

namespace mdmini {

/// Cuts the topology into units, the sets of atoms that constraints or virtual sites tie together. A unit stays
/// whole on one rank, so that the update needs no communication. Most are a water or an atom with its hydrogens.
class UpdateGroups {
public:
    explicit UpdateGroups(const Model& model);

    /// A unit is known by its first atom.
    int leaderOf(int atom) const { return leader_[atom]; }

    /// The atoms that share a bonded term with one of `home`, and are neither in it nor in `halo`.
    std::vector<int> missingPartners(std::span<const int> home, std::span<const int> halo);

    /// The tables for these atoms, of which the first `homeCount` are whole units. Positions are left to the caller.
    Domain domainOf(std::vector<int> atoms, int homeCount);

private:
    /// For each atom, the items of some table that are filed under it.
    class Index {
    public:
        Index() = default;
        /// `file(add)` calls `add(atom, item)` for every entry.
        template <class File> Index(int atomCount, File file);
        /// Ascending, so that the table's own order is kept, and each once.
        std::vector<int> itemsOf(std::span<const int> atoms) const;

    private:
        std::vector<int> start_, items_;
        int itemCount_ = 0;
    };

    void number(std::span<const int> atoms, int first);
    void forget(std::span<const int> atoms);
    AtomTable atomsOf(std::span<const int> atoms, int homeCount) const;
    BondedTable termsOf(std::span<const int> home) const;
    SiteTable sitesOf(std::span<const int> home) const;
    ConstraintTable constraintsOf(std::span<const int> home) const;
    void copyNetwork(const Network& net, ConstraintTable& to) const;

    const Model& model_;
    std::vector<int> leader_;
    Index terms_, sites_, groups_, networks_, listed_;
    std::vector<int> local_; // per atom: its number in the share being made, else -1
};

} // namespace mdmini
