#include "forces/slab/slab.h"

#include "forces/term_step.h"

namespace mdmini {
namespace {

class SlabCorrection final : public ForceTerm {
public:
    SlabCorrection(const Model& model, TermRegistry& registry)
        : model_(model), moments_(registry.addSums(SumDipole::count)),
          charges_(registry.addTable(model.atoms.endsOfAll(&PerturbedAtom::charge))) {
        for (int axis = 0; axis < 3; ++axis)
            registry.addObservable({std::string("Mu-") + "XYZ"[axis], "D", [this, axis](const TermValues& values) {
                                        return debyePerDipoleUnit * values[moments_][axis];
                                    }});
    }

    /// The energy has no name of its own: as in GROMACS, it is part of "Coul. recip.".
    void addForces(const TermStep& step) override {
        const SumDipole dipole{step.slow, step.data(charges_), step.lambdas};
        const double* moments = step.sum(step.slow.home, dipole, moments_);
        step.addForces(step.slow.home,
                       AddSlabForce{dipole, moments, model_.nonbonded.law.coulombScale, model_.atoms.totalCharge,
                                    step.sums, step.slopeColumn(Lambda::Coulomb)},
                       TermEnergy{sum::coulombPme});
    }

private:
    const Model& model_;
    TermSums moments_;
    TermTable<Ends<float>> charges_;
};

} // namespace

std::unique_ptr<ForceTerm> makeSlabCorrection(const Model& model, TermRegistry& registry) {
    const Parameters& p = model.input.parameters;
    return p.slabGeometry && p.usesCoulombPme() ? std::make_unique<SlabCorrection>(model, registry) : nullptr;
}

} // namespace mdmini
