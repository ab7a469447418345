#include "forces/slab/slab.h"

#include "forces/term_step.h"

namespace mdmini {
namespace {

class SlabCorrection final : public ForceTerm {
public:
    SlabCorrection(const Model& model, TermRegistry& registry) : model_(model), moments_(registry.addSums(4)) {
        for (int axis = 0; axis < 3; ++axis)
            registry.addObservable({std::string("Mu-") + "XYZ"[axis], "D", [this, axis](const TermValues& values) {
                                        return debyePerDipoleUnit * values[moments_][axis];
                                    }});
    }

    /// The energy has no name of its own: as in GROMACS, it is part of "Coul. recip.".
    void addForces(const TermStep& step) override {
        const Particles& particles = step.slow;
        const double* moments = step.sum(particles.home, SumDipole{particles}, moments_);
        step.addForces(particles.home,
                       AddSlabForce{particles, moments, model_.nonbonded.law.coulombScale, model_.atoms.totalCharge[0]},
                       TermEnergy{sum::coulombPme});
    }

private:
    const Model& model_;
    TermSums moments_;
};

} // namespace

std::unique_ptr<ForceTerm> makeSlabCorrection(const Model& model, TermRegistry& registry) {
    const Parameters& p = model.input.parameters;
    return p.slabGeometry && p.usesCoulombPme() ? std::make_unique<SlabCorrection>(model, registry) : nullptr;
}

} // namespace mdmini
