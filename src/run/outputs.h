// The files of a run.
#pragma once

#include <future>

#include "cli/options.h"
#include "io/edr.h"
#include "io/log.h"
#include "step/timings.h"
#include "system/run_input.h"

namespace mdmini {

/// The files that a run will write; none for those it will not.
struct OutputPlan {
    OutputPlan() = default;
    OutputPlan(const Options& options, const Parameters& p);

    /// Throws if one cannot be written, before any is touched.
    void requireWritable() const;

    std::optional<Path> log, energies, trajectory, compressed, structure;
};

class Outputs {
public:
    Outputs(const OutputPlan& plan, const RunInput& input);

    Log& log() { return log_; }

    /// Adds to the running sums, which the next frame of the energy file carries.
    void sampleEnergies(const EnergyTerms& terms);
    void writeEnergies(std::int64_t step, double time, const EnergyTerms& terms);
    void logAverages(std::int64_t steps) { log_.writeAverages(steps, wholeRun_, lastTerms_); }

    /// Writes what the output intervals ask for at the frame's step. Encoding is slow, so it has a thread of its own.
    void writeDueFrames(Frame frame);
    /// Writes all of the frame to the .trr, whatever its step.
    void writeFullFrame(const Frame& frame);
    void writeStructure(Frame frame);
    /// Waits for frames that are still being written, and throws if that failed.
    void flush();

    /// How long the run was held up by output.
    double blockedSeconds = 0;

private:
    void encodeDueFrames(Frame frame);

    const RunInput& input_;
    std::optional<Path> structurePath_;
    Log log_;
    std::optional<OutputFile> energies_, trajectory_, compressed_;

    EnergySums sinceFrame_, wholeRun_;
    EnergyTerms lastTerms_;
    std::optional<std::int64_t> lastEnergyStep_;
    std::future<void> writing_; // last, so that it is waited for before the files close
};

} // namespace mdmini
