#pragma once

#include "system/atom_table.h"
#include "system/bonded_table.h"
#include "system/constraint_table.h"
#include "system/dispersion_correction.h"
#include "system/nonbonded.h"
#include "system/site_table.h"

namespace mdmini {

/// A supported run input, laid out in the flat tables that the back ends read.
struct Model {
    explicit Model(RunInput source)
        : input(std::move(source)), atoms(input), nonbonded(input, atoms),
          dispersion(makeDispersionCorrection(input, atoms)), bonded(input, atoms), sites(input.topology),
          constraints(input, atoms, sites) {}

    RunInput input;
    AtomTable atoms;
    NonbondedModel nonbonded;
    DispersionCorrection dispersion;
    BondedTable bonded;
    SiteTable sites;
    ConstraintTable constraints;
};

} // namespace mdmini
