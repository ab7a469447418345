#include "forces/pme/ewald_choice.h"

#include <random>
#include <utility>

namespace mdmini {
namespace {

/// A mesh's resolution is pi times the cut-off over its widest spacing: the highest s of the split's spectrum that it
/// holds. Returns the first mesh with at least this resolution.
IVec3 meshWith(double resolution, double cutoff, const DMat3& box) {
    constexpr int least = 12; // A brick's tile must not meet itself round the mesh.
    IVec3 size{};
    for (int axis = 0; axis < 3; ++axis)
        size[axis] =
            nextSmoothSize(std::max(static_cast<int>(std::ceil(resolution * norm(box[axis]) / (pi * cutoff))), least));
    return size;
}

double resolutionOf(IVec3 size, double cutoff, const DMat3& box) {
    return pi * cutoff * std::min({size.x / norm(box.x), size.y / norm(box.y), size.z / norm(box.z)});
}

double pointCount(IVec3 size) { return static_cast<double>(size.x) * size.y * size.z; }

/// Its errors are about a tenth of the least that a choice can have.
EwaldPlan convergedPlan(const RunInput& input) {
    constexpr double bandwidth = 17, resolution = 28;
    EwaldPlan plan(input.parameters);
    plan.coulomb = {.cutoff = input.parameters.rcoulomb, .polynomial = Prolate(bandwidth, 10)};
    plan.order = highestPmeOrder;
    plan.meshSize = meshWith(resolution, plan.coulomb->cutoff, input.cell());
    return plan;
}

/// A run may start from a lattice, on which errors cancel that will not once it has melted. So a plan must also be good
/// for these positions, in which every residue has been moved at random.
std::vector<Vec3> shakenPositions(const RunInput& input) {
    constexpr float reach = 0.15F; // nm
    std::mt19937 engine;           // NOLINT(cert-*): the same numbers every time are wanted
    std::uniform_real_distribution<float> draw(-reach, reach);
    std::vector<Vec3> x = input.x;
    input.topology.forEachMolecule([&](const MoleculeType& molecule, int atom) {
        Vec3 move{};
        int residue = -1;
        for (const Atom& own : molecule.atoms) {
            if (std::exchange(residue, own.residue) != own.residue) move = {draw(engine), draw(engine), draw(engine)};
            x[atom++] += move;
        }
    });
    return x;
}

/// Tells whether the errors can be measured well and cheaply. Few charges say too little of later frames, a dilute
/// system would need a huge converged mesh, and LJ-PME shares the input's.
bool canMeasure(const Model& model) {
    constexpr int fewestCharges = 200;
    const EwaldPlan& own = model.nonbonded.ewald;
    const auto charges = std::ranges::count_if(model.atoms.charge, [](float q) { return q != 0; });
    if (!own.coulomb || own.dispersion || model.nonbonded.law.coulombScale == 0 || charges < fewestCharges)
        return false;
    return pointCount(convergedPlan(model.input).meshSize) < std::min(4e6 + 100.0 * model.atoms.size(), 1e9);
}

/// Returns the Coulomb cut-offs to try, the quickest first. A shorter one drops the far pairs of atoms without
/// Lennard-Jones, such as the hydrogens of most waters, and needs a finer mesh. That pays unless a GPU is bound by the
/// latency of the mesh, or many ranks have to exchange it. Half of that gain does not pay for two finer meshes.
std::vector<double> cutoffsToTry(const Model& model, bool onGpu, int rankCount) {
    const double own = model.input.parameters.rcoulomb, shortest = 0.78 * own;
    constexpr int fewestOnGpu = 15000;
    const int mostRanks = onGpu ? 8 : 3;
    const auto plain =
        std::ranges::count_if(model.atoms.type, [&](int type) { return model.nonbonded.typeHasLj[type] == 0; });
    const bool pays = 5 * plain >= 2 * std::int64_t{model.atoms.size()} &&
                      model.nonbonded.law.ljKernel != LjKernel::ForceSwitch && rankCount <= mostRanks &&
                      (!onGpu || model.atoms.size() >= fewestOnGpu);
    if (!pays) return {own};
    if (!model.atoms.perturbed.empty()) return {shortest, own};
    return {shortest, (shortest + own) / 2, own};
}

/// Returns the share of the input's force error that a choice may have. dV/dlambda has the error of the potential,
/// which for the same error in the forces is two to three times as large on a coarse mesh.
double allowedShare(const Model& model) { return model.atoms.perturbed.empty() ? 1 : 0.35; }

} // namespace

// The two bandwidths are fitted to the least force error for proteins in water, at resolutions from 9 to 13.
EwaldPlan EwaldChoice::plan(const RunInput& input) const {
    constexpr int windowDegree = 7;
    EwaldPlan result(input.parameters);
    if (cutoff == 0) return result;
    const double resolution = std::min(resolutionOf(meshSize, cutoff, input.cell()), 14.0);
    result.coulomb = {.cutoff = cutoff, .polynomial = Prolate(7.4 + resolution / 2 + detuning, splitDegree)};
    result.order = ProlateWindow::order;
    result.window = Prolate(std::min(5.5 + 0.54 * resolution, 11.9) - std::abs(detuning) / 2, windowDegree);
    result.meshSize = meshSize;
    return result;
}

std::string EwaldChoice::describe() const {
    if (errorOfInput.force == 0) return "";
    const auto text = [](EwaldError e) { return fmt::format("{:.3g} kJ/mol/nm and {:.2g} bar", e.force, e.pressure); };
    if (cutoff == 0)
        return fmt::format("The input's Ewald settings stay, since no coarser mesh is as accurate. On the first frame, "
                           "their errors are {}.",
                           text(errorOfInput));
    return fmt::format(
        "On the first frame, the Ewald errors are {}. The input's settings, which -notunepme keeps, have {}.",
        text(error), text(errorOfInput));
}

EwaldChoice chooseEwald(const Model& model, int threads, bool onGpu, int rankCount) {
    constexpr double coarsest = 8.5, finest = 18, finestIfShort = 12.5, growth = 1.03;
    constexpr double margin = 0.95; // The error changes by a few percent from frame to frame.
    const double share = allowedShare(model);
    if (!canMeasure(model)) return {};
    const RunInput& input = model.input;
    const EwaldPlan &own = model.nonbonded.ewald, converged = convergedPlan(input);
    CpuDevice device({.threads = threads});
    const double scale = coulombScale(input.parameters);
    const EwaldGauge first(device, input.x, model.atoms.charge, input.cell(), scale, converged, true);
    const EwaldGauge shaken(device, shakenPositions(input), model.atoms.charge, input.cell(), scale, converged, false);
    const EwaldError limit = first.errorOf(own), shakenLimit = shaken.errorOf(own);

    // The error in the pressure swings about zero as the bandwidth changes, while that in the forces moves little.
    const auto suffices = [&](EwaldChoice& choice) {
        for (const double detuning : {0.0, 0.8, -0.8, -1.6}) {
            choice.detuning = detuning;
            const EwaldPlan plan = choice.plan(input);
            choice.error = first.errorOf(plan);
            const bool forcesPass = choice.error.force <= margin * share * limit.force;
            if (!forcesPass && detuning == 0) return false;
            if (forcesPass && choice.error.pressure <= limit.pressure)
                return shaken.errorOf(plan).force <= shakenLimit.force;
        }
        return false;
    };
    for (const double cutoff : cutoffsToTry(model, onGpu, rankCount)) {
        EwaldChoice choice{.cutoff = cutoff, .errorOfInput = limit};
        const double last = cutoff < input.parameters.rcoulomb ? finestIfShort : finest;
        for (double resolution = coarsest; resolution < last; resolution *= growth) {
            const IVec3 size = meshWith(resolution, cutoff, input.cell());
            if (std::exchange(choice.meshSize, size) == size) continue;
            if (pointCount(size) > pointCount(own.meshSize) / 2) break;
            if (suffices(choice)) return choice;
            // No error falls faster than the eighth power of the resolution, so the next few meshes may be hopeless.
            const double needed =
                resolutionOf(size, cutoff, input.cell()) * std::pow(choice.error.force / (share * limit.force), 0.125);
            resolution = std::max(resolution, needed / growth);
        }
    }
    return {.errorOfInput = limit};
}

} // namespace mdmini
