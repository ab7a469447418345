// An applied electric field, which gives each atom the force q E(t). As in GROMACS, it has no energy and no virial, and
// acts on the charges of state A.
#pragma once

#include "forces/force_term.h"
#include "forces/term_step.h"

namespace mdmini {

std::unique_ptr<ForceTerm> makeElectricField(const Model& model, TermRegistry& registry);

struct AddFieldForce {
    Particles particles;
    StepClock clock;
    std::array<ElectricField, 3> field;
    const float* charges; // by number in the whole system

    MD_HD void operator()(int atom) const {
        constexpr double faraday = 96.4853321; // kJ/mol per eV
        const double time = clock.time();
        const DVec3 strength{field[0].at(time), field[1].at(time), field[2].at(time)};
        particles.addForce(particles.slotOf[atom], charges[atom] * (faraday * strength).as<float>());
    }
};

} // namespace mdmini
