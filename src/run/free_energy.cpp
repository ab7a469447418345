#include "run/free_energy.h"

#include "base/error.h"

namespace mdmini {

// Soft-core pairs and listed terms have been worked out in each state. The rest is linear in lambda, but for the
// constraints, which are taken to be.
DhdlSample sampleFreeEnergy(const Model& model, const TermRegistry& registry, const Report& report) {
    namespace column = sum::perturbed;
    const FreeEnergy& settings = model.input.parameters.freeEnergy.value();
    const std::span<const double> sums = report.terms[registry.perturbed];
    const auto& [a, b] = model.nonbonded.uniform;
    const double boxVolume = volume(report.box);
    const auto meshChange = [&](int energy) {
        return sums[column::meshes(1) + energy] - sums[column::meshes(0) + energy];
    };
    Lambdas linear{};
    for (int k = 0; k < lambdaCount; ++k) linear.values.at(k) = sums[column::linear(Lambda{k})];
    linear[Lambda::Coulomb] += meshChange(sum::coulombPme) + b.coulombEnergy(boxVolume) - a.coulombEnergy(boxVolume);
    linear[Lambda::Vdw] += meshChange(sum::ljPme) + b.ljEnergy(boxVolume) - a.ljEnergy(boxVolume);

    DhdlSample sample{{}, {sums.begin() + column::foreign(0), sums.end()}};
    for (int k = 0; k < lambdaCount; ++k) {
        const Lambda component{k};
        const bool isListed = std::ranges::count(settings.listed, component) > 0;
        sample.slopes[isListed ? component : Lambda::Fep] += linear[component] + sums[column::slopes + k];
        for (std::size_t state = 0; state < settings.states.size(); ++state)
            sample.foreign[state] +=
                (settings.states[state][component] - report.lambdas[component]) * linear[component];
    }
    return sample;
}

std::string describeLambdas(std::string_view which, const Lambdas& lambdas) {
    return fmt::format("{} vector of lambda components:[ {:10.4f} ]", which, fmt::join(lambdas.values, " "));
}

void requireLambdaFits(const RunInput& input, std::string_view fileName) {
    const Parameters& p = input.parameters;
    if (!p.freeEnergy) return;
    if (p.freeEnergy->isRerun && (input.topology.perturbs(&AtomState::mass) || input.topology.perturbsConstraints()))
        throw Error("{} has perturbed masses or constraints, whose derivatives need velocities, so a rerun would leave "
                    "them out. Give them the same values in both states, and rerun gmx grompp.",
                    fileName);
    const std::int64_t last = p.freeEnergy->grows() ? (p.nsteps < 0 ? mostSteps : p.initStep + p.nsteps) : p.initStep;
    for (const std::int64_t step : {p.initStep, last})
        if (const auto [least, greatest] = std::ranges::minmax(p.lambdasAt(step).values);
            !(least >= 0 && greatest <= FreeEnergy::mostLambda))
            throw Error("With {}, lambda would leave the range from 0 to 1{}. Correct the lambda values, delta-lambda "
                        "or nsteps.",
                        fileName, step == mostSteps ? "" : fmt::format(" by step {}", step));
}

} // namespace mdmini
