// The stochastic methods against exact distributions of an ideal gas. Limits are about four standard errors.
#include "base/constants.h"
#include "physics/box.h"
#include "support/backends.h"
#include "support/systems.h"

namespace mdmini {
namespace {

using Ensemble = OnBackend;
RUN_ON_BOTH_BACKENDS(Ensemble);

constexpr double bathKelvin = 300, kT = boltzmann * bathKelvin;

/// A gamma distribution has the mean shape x scale and the variance shape x scale^2.
template <class Measure>
void expectGamma(const History& history, Measure measure, double shape, double scale, double independentSamples) {
    const auto samples = std::span(history.reports).subspan(history.reports.size() / 20);
    double mean = 0, variance = 0;
    for (const Report& report : samples) mean += measure(report) / static_cast<double>(samples.size());
    for (const Report& report : samples)
        variance += square(measure(report) - mean) / static_cast<double>(samples.size());
    EXPECT_NEAR(mean / (shape * scale), 1, 4 / std::sqrt(shape * independentSamples));
    EXPECT_NEAR(variance / (shape * square(scale)), 1, 4 * std::sqrt((2 + 6 / shape) / independentSamples));
}

double kineticEnergy(const Report& report) { return trace(report.kinetic); }

TEST_P(Ensemble, VRescaleGivesTheCanonicalKineticEnergy) {
    for (const auto integrator : {mdp::Integrator::Md, mdp::Integrator::MdVv}) {
        RunInput input = idealGas(4, 5, 100);
        Parameters& p = input.parameters;
        p.integrator = integrator;
        p.tcoupl = mdp::Tcoupl::VRescale;
        p.nsttcouple = p.nstcalcenergy = 2;
        p.temperatureGroups[0].refT = bathKelvin;
        p.temperatureGroups[0].tauT = 2 * p.dt;
        p.nsteps = 30000;
        expectGamma(simulate(input), kineticEnergy, 1.5 * 4, kT, 6500);
    }
}

// Constraints must take their share of the noise: a rigid triangle has six degrees of freedom, not nine.
TEST_P(Ensemble, LangevinGivesTheCanonicalKineticEnergy) {
    RunInput input = idealGas(3, 5, bathKelvin);
    addMolecules(input, {{{16, 0, 0}, {}, 0, "O"}, {{2, 0, 0}, {}, 0, "H"}, {{2, 0, 0}, {}, 0, "H"}},
                 {{1, 1, 1}, {1.08F, 1.06F, 1}, {0.92F, 1.06F, 1}}, 2);
    addInteraction(input, Function::Settle, {0, 1, 2}, {0.1, 0.16});
    Parameters& p = input.parameters;
    p.integrator = mdp::Integrator::Sd;
    const double frictionPerStep = 0.1;
    p.temperatureGroups[0].tauT = p.dt / frictionPerStep;
    p.nstcalcenergy = 10;
    p.nsteps = 60000;
    // A report has the mean of two half steps, whose energies correlate by exp(-2 friction).
    const double narrowing = (1 + std::exp(-2 * frictionPerStep)) / 2;
    expectGamma(simulate(input), kineticEnergy, 0.5 * (9 + 6) / narrowing, kT * narrowing, 4300);
}

// P(V) is proportional to V^N exp(-PV/kT).
TEST_P(Ensemble, CRescaleGivesTheVolumeDistributionOfAnIdealGas) {
    constexpr int atoms = 12;
    const double bar = 0.1, scale = barPerPressureUnit * kT / bar;
    for (const auto type : {mdp::PcouplType::Isotropic, mdp::PcouplType::SemiIsotropic}) {
        RunInput input = idealGas(atoms, std::cbrt(atoms * scale), bathKelvin);
        Parameters& p = input.parameters;
        p.tcoupl = mdp::Tcoupl::VRescale;
        p.temperatureGroups[0].tauT = p.dt;
        p.pcoupl = mdp::Pcoupl::CRescale;
        p.pcouplType = type;
        p.nsttcouple = p.nstpcouple = p.nstcalcenergy = 1;
        p.refP = bar * DMat3::identity();
        p.compressibility = (1 / bar) * DMat3::identity();
        if (type == mdp::PcouplType::SemiIsotropic) {
            p.compressibility.x.x = p.compressibility.y.y = 0; // or nothing would hold the shape of a gas
            p.integrator = mdp::Integrator::Sd; // atoms that never collide do not share energy between directions
        }
        p.tauP = (type == mdp::PcouplType::Isotropic ? 24 : 8) * p.dt;
        p.nsteps = 60000;
        expectGamma(
            simulate(input), [](const Report& report) { return volume(report.box); }, atoms + 1, scale, 1200);
    }
}

// Far below the reference pressure, each coupling adds -beta P0 dt / tau to ln V, and noise with the variance
// 2 kT beta dt / (V tau). Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020).
TEST_P(Ensemble, CRescaleTakesItsNoiseFromTheEnsembleTemperature) {
    constexpr int steps = 2000;
    constexpr double rate = 1e-6; // beta dt / tau, in 1/bar
    for (const double ensemble : {0.0, 500.0}) {
        RunInput input = idealGas(2, 5, 1e-6);
        Parameters& p = input.parameters;
        p.pcoupl = mdp::Pcoupl::CRescale;
        p.ensembleTemperature = ensemble;
        p.nstpcouple = 1;
        p.tauP = 1;
        p.refP = DMat3::identity();
        p.compressibility = rate / p.dt * DMat3::identity();
        p.nsteps = steps;
        const std::vector<Report> reports = simulate(input).reports;
        double variance = 0;
        for (int step = 0; step < steps; ++step)
            variance += square(std::log(volume(reports[step + 1].box) / volume(reports[step].box)) + rate) / steps;
        const double expected = 2 * barPerPressureUnit * boltzmann * ensemble * rate / volume(input.box);
        EXPECT_NEAR(variance, expected, 4 * std::sqrt(2.0 / steps) * expected + square(rate / 100));
    }
}

} // namespace
} // namespace mdmini
