// This file says what a step has to do, as plain flags. The run loop decides; a back end only obeys.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace mdmini {

enum class Motion : std::uint8_t {
    Integrate,     // a step of dynamics
    ProjectForces, // for a minimiser: no move, and forces without their parts along constraints
    None,          // for a rerun
};

/// These are the states of a free-energy run whose energies a step works out, beside its own.
enum class Foreign : std::uint8_t { None, Written, All };

/// A StepWork lists what one step does beside computing forces.
struct StepWork {
    Motion motion = Motion::Integrate;
    bool velocitiesCaughtUp = false; // velocity Verlet starts with those of the full step
    bool last = false;               // of the run: where its move leads does not matter
    bool search = false;             // sort the atoms and make the outer list; only on the first step of a batch
    bool prune = false;              // make the inner list
    int innerAge = 0;                // steps since that was last due; see GpuShortRange::prunesInTurns
    bool energy = false;             // sum energies and the virial
    bool report = false;             // ... and send them to the host
    bool samples = false;            // ... for the log, the energy file or its averages
    Foreign foreign = Foreign::None; // only with a report
    bool kinetic = false;            // sum the kinetic energy
    bool thermostat = false;         // couple the temperature before the move
    bool closesChain = false;        // velocity Verlet: the second half of that coupling, a step later
    bool accelerateBox = false;      // Parrinello-Rahman, which also acts before the move
    bool scaleBox = false;           // Berendsen or C-rescale, after the move
    bool removeComMotion = false;    // remove the centre-of-mass motion
    bool slowForces = true;          // With multiple time stepping, the mesh acts only on some steps.
    bool onHost = false;             // a force term needs the host, so the step must run just once, in no batch's graph
    bool positions = false, velocities = false, forces = false; // send a frame with these to the host

    /// Tells whether the step shows the forces or their energy, and so needs the slow ones even if they do not act.
    bool showsForces() const { return energy || forces; }
    bool hasFrame() const { return positions || velocities || forces; }
    auto operator<=>(const StepWork&) const = default; // NOLINT(readability-implicit-bool-conversion)
};

/// A GPU gives each of these parts of a step a stream of its own, so that they run at the same time as the pairs and
/// the first PME mesh. They are a second mesh, the perturbed pairs and the force terms.
enum class SideChain { Mesh, Perturbed, Terms };

/// A Batch is consecutive steps that are queued at once. At most one has a frame.
struct Batch {
    static constexpr int maxSteps = 100;

    std::int64_t firstStep = 0;
    std::vector<StepWork> steps;
};

} // namespace mdmini
