// This file has the tables of the part of a system that one rank works on.
#pragma once

#include "model/model.h"

namespace mdmini {

/// A Domain is one rank's part of the system, renumbered: its home atoms, and then its halo, which are other ranks'
/// atoms that act on them. With one rank it is the whole system, and there is no halo.
struct Domain {
    static Domain wholeSystem(const Model& m) {
        return {m.atoms,   m.bonded,  m.perturbed, m.sites,        m.constraints,
                m.input.x, m.input.v, {},          m.atoms.size(), false};
    }

    AtomTable atoms;
    BondedTable bonded, perturbed; // every term with a home atom
    SiteTable sites;
    ConstraintTable constraints;
    std::vector<Vec3> x, v;
    std::vector<int> globalIndex; // empty for the whole system
    int homeCount = 0;
    bool hasHalo = true;
};

} // namespace mdmini
