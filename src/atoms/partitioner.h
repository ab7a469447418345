// Deals the atoms out to the ranks, and works out what each must send the others on every step.
#pragma once

#include "atoms/layout.h"
#include "atoms/update_groups.h"
#include "comm/ranks.h"
#include "model/list_plan.h"

namespace mdmini {

/// A Migrant is an atom on its way to another rank.
struct Migrant {
    int atom;
    Vec3 x, v;
};

/// A SendList has the home atoms whose positions go to other ranks, in the order of the route.
struct SendList {
    std::vector<int> atoms;
    Route route;
};

/// A Partition is one rank's domain, with what it must send for the others' halos and parts of the mesh.
struct Partition {
    Domain domain;
    SendList halo, mesh;
    std::vector<int> pmeKeys; // of the atoms that this rank's part of the mesh receives
};

/// Margins say how far atoms may travel before a partition must be made again, in nm.
struct Margins {
    /// Two atoms may close in on each other by `slack` in all before the halo could lack one.
    Margins(const Model& model, const ListPlan& plan, double slack);

    double halo;  // beyond the list radius
    double reach; // of the halo
    double mesh;  // from the slabs that an atom is sent to
};

/// A Partitioner moves atoms to the ranks of their domains. It never splits an update group.
class Partitioner {
public:
    Partitioner(const Model& model, Ranks& ranks, const Layout& layout, const Margins& margins, bool balances);

    /// Returns a first, arbitrary set of whole update groups for this rank.
    std::vector<Migrant> initialAtoms() const;

    /// Makes a new partition, and is collective. `atoms` are this rank's whole update groups, each led by its first
    /// atom. `weight` is the rank's work for one atom.
    Partition partition(const std::vector<Migrant>& atoms, const DMat3& box, double weight);

private:
    std::vector<Migrant> migrate(const std::vector<Migrant>& atoms, const Box& box, double weight);
    PerRank<int> findHalos(const std::vector<Migrant>& home, const std::vector<int>& ids, const Box& box);
    PerRank<int> findPmeAtoms(const std::vector<Migrant>& home, const Box& box) const;

    const Model& model_;
    Ranks& ranks_;
    const Layout& layout_;
    const Margins& margins_;
    bool balances_;
    UpdateGroups groups_;
};

} // namespace mdmini
