// All that the engine needs to know of a system, in flat tables.
#pragma once

#include "model/atom_table.h"
#include "model/bonded_table.h"
#include "model/constraint_table.h"
#include "model/energy_groups.h"
#include "model/site_table.h"

namespace mdmini {

/// A supported run input, laid out in the flat tables that the back ends read.
struct Model {
    /// `forDomains` keeps molecules apart in the tables, so that they can be dealt out to ranks.
    explicit Model(RunInput source, bool forDomains = false)
        : input(std::move(source)), atoms(input), nonbonded(input, atoms, EwaldPlan(input.parameters)),
          energyGroups(input, atoms, nonbonded), bonded(input, atoms),
          perturbed(input, atoms, BondedTable::Kind::Perturbed), sites(input.topology),
          constraints(input, atoms, sites, forDomains),
          startDensity(effectiveDensity(input.x, input.box, input.parameters.cutoff())), hasDomains(forDomains) {}

    RunInput input;
    AtomTable atoms;
    NonbondedModel nonbonded;
    EnergyGroupModel energyGroups;
    BondedTable bonded, perturbed;
    SiteTable sites;
    ConstraintTable constraints;
    double startDensity; // the effective one of the input, in atoms per nm^3
    bool hasDomains;
};

} // namespace mdmini
