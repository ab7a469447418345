// The program mdmini_trap, which is mdmini with one more force. tests/program/test_force_term.py runs it.
#include "trap/trap.h"

#include <cstdlib>

#include "app/process.h"
#include "base/error.h"
#include "forces/term_step.h"
#include "io/terminal.h"

namespace mdmini {
namespace {

std::vector<float> stiffnessOf(const AtomTable& atoms) {
    constexpr float frequency = 8; // 1/ps
    std::vector<float> stiffness = atoms.mass;
    for (float& value : stiffness) value *= square(frequency);
    return stiffness;
}

class Trap final : public ForceTerm {
public:
    Trap(const Model& model, TermRegistry& registry)
        : energy_(registry.addEnergy("Trap")), positions_(registry.addSums(4)),
          steps_(registry.addState("trap steps", {0})), stiffness_(registry.addTable(stiffnessOf(model.atoms))) {
        registry.addObservable({"Trap centre", "nm", [this](const TermValues& values) {
                                    return values[positions_][0] / values[positions_][3];
                                }});
        registry.addFile({"trap", "# time, steps, energy\n", 7, [this](double time, const TermValues& values) {
                              return fmt::format("{:.3f} {} {:.8g}\n", time, values[steps_][0], values[energy_]);
                          }});
        if (std::getenv("TRAP_USES_HOST") != nullptr) registry.needHostEvery(5);
    }

    void addForces(const TermStep& step) override {
        const Particles& particles = step.particles;
        double* steps = step.data(steps_);
        const double* positions = step.sum(particles.home, SumPositions{particles}, positions_);
        step.addForces(particles.home, AddTrapForce{particles, step.data(stiffness_), positions, steps}, energy_);
        if (!step.work.onHost) return step.forEach(1, CountStep{steps});
        const double counted = step.read(steps, 1).front();
        tellUser(fmt::format("The host sees step {}.\n", counted));
        step.write(steps, {counted + 1});
    }

private:
    TermEnergy energy_;
    TermSums positions_;
    TermState steps_;
    TermTable<float> stiffness_;
};

} // namespace
} // namespace mdmini

int main(int argc, char** argv) {
    using namespace mdmini;
    std::vector<MakeForceTerm> forces = builtInForceTerms();
    forces.emplace_back(
        [](const Model& model, TermRegistry& registry) { return std::make_unique<Trap>(model, registry); });
    return Process(forces).run(std::vector<std::string>(argv, argv + argc));
}
