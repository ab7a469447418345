// This file writes a run's output: log, energies, trajectories, final structure and checkpoints.
#pragma once

#include <future>

#include "device/timings.h"
#include "input/run_input.h"
#include "io/log.h"
#include "run/output_plan.h"

namespace mdmini {

/// Outputs owns the open files of a run. With an empty plan, as on all ranks but the root, it has none.
class Outputs {
public:
    Outputs(const OutputPlan& plan, const RunInput& input, Log::Show show);

    Log& log() { return log_; }

    /// Takes up the sums where the checkpoint from `source` left them.
    void resume(const Checkpoint& checkpoint, const Path& source);
    /// Sees all that was written onto the disk, and notes in the checkpoint how far that is.
    void secure(Checkpoint& checkpoint);
    void writeCheckpoint(const Checkpoint& checkpoint);
    /// Returns a sentence on how to go on, for a run that has failed.
    std::string describeLastCheckpoint() const;

    /// Adds to the running sums, which the next frame of the energy file carries.
    void sampleEnergies(const EnergyTerms& terms);
    void writeEnergies(std::int64_t step, double time, const EnergyTerms& terms, std::vector<EdrBlock> blocks = {});
    /// Writes a frame of the energy file that has only these blocks, if there are any.
    void writeBlocks(std::int64_t step, double time, const EnergyTerms& terms, const std::vector<EdrBlock>& blocks);
    /// Logs the averages. `constants` are shown with them, though the energy file does not have them.
    void logAverages(std::int64_t steps, const EnergyTerms& constants);

    /// Writes a row to the dhdl file, or keeps it for the next frame of the energy file.
    void writeDhdl(double time, const DhdlSample& sample);
    /// Appends a row to each of the force terms' files whose interval asks for one. A new file gets its header first.
    void writeDueRows(const std::vector<TermFile>& files, std::int64_t step, double time, const TermValues& values);

    /// Writes what the output intervals ask for at the frame's step. Encoding is slow, so it has a thread of its own.
    void writeDueFrames(Frame frame);
    /// Writes all of the frame to the .trr, whatever its step.
    void writeFullFrame(const Frame& frame);
    void writeStructure(Frame frame);
    /// Saves the frame of a run that has blown up. Returns a sentence on where it is, or why it is not.
    std::string writeLastGood(Frame frame);
    /// Waits for frames that are still being written, and throws if that failed.
    void flush();

    /// This is how long the run was held up by output.
    double blockedSeconds = 0;

private:
    void encodeDueFrames(Frame frame);

    Replacer replacer() const { return {plan_.log.value().path}; }
    void writeStructureTo(const Path& path, Frame frame);

    const RunInput& input_;
    const OutputPlan plan_;
    std::optional<OutputFile> logFile_, energies_, trajectory_, compressed_, dhdl_;
    std::map<std::string, OutputFile> termFiles_; // by role
    Log log_;
    std::optional<std::pair<Path, std::int64_t>> lastCheckpoint_; // and its step

    EnergySums sinceFrame_, wholeRun_;
    std::optional<DhdlTable> dhdlTable_;
    DhdlHistory dhdlRows_;
    EnergyTerms lastTerms_;
    std::optional<std::int64_t> lastEnergyStep_;
    std::future<void> writing_; // last, so that it is waited for before the files close
};

} // namespace mdmini
