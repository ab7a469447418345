// Deals the atoms out to the ranks, and works out what each must send the others on every step.
#pragma once

#include "atoms/layout.h"
#include "atoms/update_groups.h"
#include "comm/ranks.h"
#include "model/list_plan.h"

namespace mdmini {

/// An atom on its way to another rank.
struct Migrant {
    int atom;
    Vec3 x, v;
};

/// Home atoms whose positions go to other ranks, in the order of the route.
struct SendList {
    std::vector<int> atoms;
    Route route;
};

struct Partition {
    Domain domain;
    SendList halo, mesh;
    std::vector<int> pmeTypes; // of the atoms that this rank's part of the mesh receives
};

/// How far atoms may travel before a partition must be made again, in nm.
struct Margins {
    /// Two atoms may close in on each other by `slack` in all before the halo could lack one.
    Margins(const Model& model, const ListPlan& plan, double slack);

    double halo;  // beyond the list radius
    double reach; // of the halo
    double mesh;  // from the slabs that an atom is sent to
};

class Partitioner {
public:
    Partitioner(const Model& model, Ranks& ranks, const Layout& layout, const Margins& margins, bool balances);

    /// A first, arbitrary set of whole units for this rank.
    std::vector<Migrant> initialAtoms() const;

    /// Collective. `atoms` are this rank's whole units, each led by its first atom. `weight` is its work for one atom.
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
