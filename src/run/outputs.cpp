#include "run/outputs.h"

#include <utility>

#include "base/error.h"
#include "base/version.h"
#include "hardware/profiler.h"
#include "input/whole_molecules.h"
#include "io/structure.h"
#include "io/trr.h"
#include "io/xtc.h"
#include "run/restart.h"
#include "run/schedule.h"

namespace mdmini {

namespace {

std::optional<OutputFile> openIfPlanned(const std::optional<PlannedFile>& file, Backups backups) {
    if (!file) return {};
    return std::optional<OutputFile>(std::in_place, file->path, backups, file->keptBytes);
}

} // namespace

Outputs::Outputs(const OutputPlan& plan, const RunInput& input, Log::Show show)
    : input_(input), plan_(plan), logFile_(openIfPlanned(plan.log, plan.backups)),
      energies_(openIfPlanned(plan.energies, plan.backups)), trajectory_(openIfPlanned(plan.trajectory, plan.backups)),
      compressed_(openIfPlanned(plan.compressed, plan.backups)), dhdl_(openIfPlanned(plan.dhdl, plan.backups)),
      log_(logFile_ ? &*logFile_ : nullptr, std::move(show)) {
    for (const auto& [role, file] : plan.termFiles)
        termFiles_.try_emplace(role, file.path, plan.backups, file.keptBytes);
    if (input.parameters.nstdhdl() == 0) return;
    dhdlTable_.emplace(input.parameters);
    if (!input.parameters.freeEnergy->separateFile) dhdlRows_.columns.resize(dhdlTable_->columnCount());
}

void Outputs::resume(const Checkpoint& checkpoint, const Path& source) {
    lastCheckpoint_ = {source, checkpoint.state.step};
    const EnergyHistory& history = checkpoint.energies;
    lastEnergyStep_ = checkpoint.state.step - 1 - history.stepsSinceFrame;
    if (history.dhdl.columns.size() == dhdlRows_.columns.size()) dhdlRows_ = history.dhdl;
    if (history.termCount != plan_.termCount) return; // as may be in a new part of a run from GROMACS
    sinceFrame_ = history.sinceFrame;
    wholeRun_ = history.wholeRun;
}

void Outputs::secure(Checkpoint& checkpoint) {
    flush();
    const ProfilerRange range("checkpoint");
    const Stopwatch watch;
    const std::int64_t step = checkpoint.state.step, start = input_.parameters.initStep;
    checkpoint.energies = {plan_.termCount, sinceFrame_, wholeRun_, step - 1 - lastEnergyStep_.value_or(start - 1),
                           step - start,    dhdlRows_};
    const auto markOf = [&](const OutputFile& file) {
        FileMark mark = file.secure();
        if (const std::string folder = plan_.directory / ""; mark.name.starts_with(folder))
            mark.name.erase(0, folder.size());
        return mark;
    };
    for (const std::optional<OutputFile>* file : {&logFile_, &energies_, &trajectory_, &compressed_, &dhdl_})
        if (*file) checkpoint.files.push_back(markOf(**file));
    for (const auto& [role, file] : termFiles_) checkpoint.termFiles[role] = markOf(file);
    blockedSeconds += watch.seconds();
}

void Outputs::writeCheckpoint(const Checkpoint& checkpoint) {
    if (!plan_.checkpoint) return;
    const ProfilerRange range("checkpoint");
    const Stopwatch watch;
    const Path& path = *plan_.checkpoint;
    const std::int64_t step = checkpoint.state.step;
    if (!checkpoint.state.isFinite())
        throw Error("By step {} the system has blown up: its state is no longer finite, so it was not saved. Minimise "
                    "and equilibrate it further, or shorten dt.",
                    step);
    replacer().write(path, encodeCheckpoint(checkpoint, input_, programName()), [&] {
        // A run that continues from the one before does so because the last is damaged.
        const Path previous = withSuffix(path, "_prev");
        const bool needsPrevious = lastCheckpoint_ && lastCheckpoint_->first == previous;
        if (!needsPrevious && std::filesystem::exists(path) && !std::filesystem::is_empty(path))
            replacer().copy(previous, path);
    });
    lastCheckpoint_ = {path, step};
    if (plan_.numbersCheckpoints) replacer().copy(withSuffix(path, fmt::format("_step{}", step)), path);
    log_.write(fmt::format("Writing checkpoint, step {} at {}\n", step, dateAndTime()));
    blockedSeconds += watch.seconds();
}

std::string Outputs::describeLastCheckpoint() const {
    if (!lastCheckpoint_) return "No checkpoint had been written yet; -cpt sets how often they are.";
    return fmt::format("The checkpoint of step {} is intact: continue with -cpi {}.", lastCheckpoint_->second,
                       lastCheckpoint_->first.string());
}

void Outputs::sampleEnergies(const EnergyTerms& terms) {
    sinceFrame_.add(terms);
    wholeRun_.add(terms);
}

void Outputs::writeEnergies(std::int64_t step, double time, const EnergyTerms& terms, std::vector<EdrBlock> blocks) {
    if (!energies_) return;
    const ProfilerRange range("output");
    const Stopwatch watch;
    const bool isFirst = energies_->isEmpty();
    const Parameters& p = input_.parameters;
    const EdrFrame frame{step, isFirst ? 1 : step - lastEnergyStep_.value_or(step - 1), time,
                         p.isDynamics() ? p.dt : 0};
    if (dhdlTable_) std::ranges::move(dhdlTable_->edrBlocks(dhdlRows_), std::back_inserter(blocks));
    energies_->write((isFirst ? encodeEdrHeader(terms) : "") +
                     encodeEdrFrame(frame, terms, std::exchange(sinceFrame_, {}), blocks));
    for (std::vector<float>& column : dhdlRows_.columns) column.clear();
    lastEnergyStep_ = step;
    lastTerms_ = terms;
    blockedSeconds += watch.seconds();
}

void Outputs::writeBlocks(std::int64_t step, double time, const EnergyTerms& terms,
                          const std::vector<EdrBlock>& blocks) {
    if (!energies_ || blocks.empty()) return;
    energies_->write((energies_->isEmpty() ? encodeEdrHeader(terms) : "") +
                     encodeEdrFrame({step, 0, time, input_.parameters.dt}, {}, {}, blocks));
}

void Outputs::logAverages(std::int64_t steps, const EnergyTerms& constants) {
    if (wholeRun_.samples == 0) return;
    EnergyTerms means = lastTerms_;
    for (std::size_t k = 0; k < means.size(); ++k)
        means[k].value = wholeRun_.total[k] / static_cast<double>(wholeRun_.samples);
    means.insert(means.end(), constants.begin(), constants.end());
    log_.writeAverages(steps, wholeRun_.samples, means);
}

void Outputs::writeDhdl(double time, const DhdlSample& sample) {
    if (dhdl_) dhdl_->write((dhdl_->isEmpty() ? dhdlTable_->header() : "") + dhdlTable_->row(time, sample));
    else if (energies_) dhdlTable_->append(dhdlRows_, time, sample);
}

void Outputs::writeDueRows(const std::vector<TermFile>& files, std::int64_t step, double time,
                           const TermValues& values) {
    for (const TermFile& file : files) {
        const auto own = termFiles_.find(file.role);
        if (own == termFiles_.end() || !isDue(step, file.interval)) continue;
        if (own->second.isEmpty()) own->second.write(file.header);
        own->second.write(file.row(time, values));
    }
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
    if (plan_.structure) writeStructureTo(*plan_.structure, std::move(frame));
}

std::string Outputs::writeLastGood(Frame frame) {
    const Path path = withSuffix(plan_.log.value().path, "_last_good").replace_extension(".gro");
    const std::int64_t step = frame.step;
    try {
        writeStructureTo(path, std::move(frame));
    } catch (const Error& error) {
        return error.what();
    }
    return fmt::format("The last good coordinates, of step {}, are in {}.", step, path.string());
}

/// It appears whole or not at all, since scripts take it to mean that the run has finished.
void Outputs::writeStructureTo(const Path& path, Frame frame) {
    const ProfilerRange range("output");
    const Stopwatch watch;
    if (!input_.parameters.periodicMolecules) makeMoleculesWhole(input_.topology, frame);
    replacer().write(path, encodeStructure(path, input_.topology, frame), [&] { plan_.backups.makeWayFor(path); });
    blockedSeconds += watch.seconds();
}

void Outputs::flush() {
    const Stopwatch watch;
    if (writing_.valid()) writing_.get();
    blockedSeconds += watch.seconds();
}

} // namespace mdmini
