#include "forces/field/field.h"

#include "io/xvg.h"

namespace mdmini {
namespace {

class AppliedField final : public ForceTerm {
public:
    AppliedField(const Model& model, TermRegistry& registry) : field_(model.input.parameters.field) {
        std::vector<float> charges = model.atoms.charge;
        for (const PerturbedAtom& atom : model.atoms.perturbed) charges[atom.atom] = atom.charge[0];
        charges_ = registry.addTable(charges);
        const auto row = [this](double time, const TermValues& /*values*/) {
            return fmt::format("{:10g}  {:10g}  {:10g}  {:10g}\n", time, field_[0].at(time), field_[1].at(time),
                               field_[2].at(time));
        };
        registry.addFile(
            {"field", xvgHeader({"Applied electric field", "E (V/nm)"}), 1, row, TermFile::Naming::OnlyByFlag});
    }

    void addForces(const TermStep& step) override {
        step.forEach(step.particles.home, AddFieldForce{step.particles, step.clock, field_, step.data(charges_)});
    }

private:
    std::array<ElectricField, 3> field_;
    TermTable<float> charges_{};
};

} // namespace

std::unique_ptr<ForceTerm> makeElectricField(const Model& model, TermRegistry& registry) {
    return model.input.parameters.hasField() ? std::make_unique<AppliedField>(model, registry) : nullptr;
}

} // namespace mdmini
