#include "run/outputs.h"

#include <utility>

#include "hardware/profiler.h"
#include "io/gro.h"
#include "io/trr.h"
#include "io/xtc.h"
#include "run/schedule.h"
#include "system/error.h"
#include "system/whole_molecules.h"

namespace mdmini {

OutputPlan::OutputPlan(const Options& options, const Parameters& p)
    : log(options.files.log), energies(options.files.energies) {
    const Files& files = options.files;
    if (files.rerun) { // which has nothing new for a trajectory but forces
        if (p.nstfout > 0) trajectory = files.trajectory;
        if (trajectory &&
            std::filesystem::weakly_canonical(*trajectory) == std::filesystem::weakly_canonical(*files.rerun))
            throw Error("The rerun would write its forces over its own input, {}. Name another file with -o.",
                        trajectory->string());
        return;
    }
    if (p.nstxout > 0 || p.nstvout > 0 || p.nstfout > 0 || !p.isDynamics()) trajectory = files.trajectory;
    if (p.nstxoutCompressed > 0 && p.isDynamics()) compressed = files.compressed;
    if (options.writeStructure) structure = files.structure;
}

void OutputPlan::requireWritable() const {
    for (const std::optional<Path>& path : {log, energies, trajectory, compressed, structure})
        if (path) mdmini::requireWritable(*path);
}

Outputs::Outputs(const OutputPlan& plan, const RunInput& input)
    : input_(input), structurePath_(plan.structure), log_(plan.log), energies_(plan.energies),
      trajectory_(plan.trajectory), compressed_(plan.compressed) {}

void Outputs::sampleEnergies(const EnergyTerms& terms) {
    sinceFrame_.add(terms);
    wholeRun_.add(terms);
}

void Outputs::writeEnergies(std::int64_t step, double time, const EnergyTerms& terms) {
    if (!energies_) return;
    const ProfilerRange range("output");
    const Stopwatch watch;
    if (!lastEnergyStep_) energies_->write(encodeEdrHeader(terms));
    const Parameters& p = input_.parameters;
    const EdrFrame frame{step, lastEnergyStep_ ? step - *lastEnergyStep_ : 1, time, p.isDynamics() ? p.dt : 0};
    energies_->write(encodeEdrFrame(frame, terms, std::exchange(sinceFrame_, {})));
    lastEnergyStep_ = step;
    lastTerms_ = terms;
    blockedSeconds += watch.seconds();
}

void Outputs::writeDueFrames(Frame frame) {
    flush();
    writing_ = std::async(std::launch::async, &Outputs::encodeDueFrames, this, std::move(frame));
}

void Outputs::encodeDueFrames(Frame frame) {
    const ProfilerRange range("output");
    const Parameters& p = input_.parameters;
    if (compressed_ && isDue(frame.step, p.nstxoutCompressed)) {
        Frame chosen{frame.step, frame.time, frame.box, {}, {}, {}};
        for (int atom = 0; atom < input_.topology.atomCount; ++atom)
            if (input_.topology.groups(GroupKind::Compressed).of(atom) == 0) chosen.x.push_back(frame.x[atom]);
        constexpr float usualPrecision = 1000;
        compressed_->write(encodeXtcFrame(chosen, p.compressedPrecision > 0 ? static_cast<float>(p.compressedPrecision)
                                                                            : usualPrecision));
    }
    if (!isDue(frame.step, p.nstxout)) frame.x.clear();
    if (!isDue(frame.step, p.nstvout)) frame.v.clear();
    if (!isDue(frame.step, p.nstfout)) frame.f.clear();
    if (trajectory_ && frame.x.size() + frame.v.size() + frame.f.size() > 0) trajectory_->write(encodeTrrFrame(frame));
}

void Outputs::writeFullFrame(const Frame& frame) {
    flush();
    if (trajectory_) trajectory_->write(encodeTrrFrame(frame));
}

void Outputs::writeStructure(Frame frame) {
    if (!structurePath_) return;
    const Stopwatch watch;
    if (!input_.parameters.periodicMolecules) makeMoleculesWhole(input_.topology, frame);
    OutputFile(*structurePath_).write(encodeGro(input_.topology, frame));
    blockedSeconds += watch.seconds();
}

void Outputs::flush() {
    const Stopwatch watch;
    if (writing_.valid()) writing_.get();
    blockedSeconds += watch.seconds();
}

} // namespace mdmini
